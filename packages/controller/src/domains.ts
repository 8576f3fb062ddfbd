import { FwError, OPERATOR_NAMESPACE } from "@fireworks/core";
import type { Catalog, RouteClaim } from "./catalog.ts";
import { type FullName, pathOf } from "./entities/schemas.ts";
import { labelIn } from "./origins.ts";

const isGranted = (catalog: Catalog, namespace: string, domain: string): boolean =>
  namespace === OPERATOR_NAMESPACE || catalog.grantsOf(namespace).domains.includes(domain);

const hostNameIn = (host = ""): string => host.toLowerCase().replace(/\.?(?::\d+)?$/, "");

function holderOf(catalog: Catalog, domain: string): FullName | undefined {
  return catalog.claimantsOf(domain).find(({ namespace }) => isGranted(catalog, namespace, domain));
}

/** Whether every path under this Host is a function's. An origin is never the platform's, even with no function at it. */
export function isFunctionsHost(catalog: Catalog, host: string | undefined): boolean {
  const hostName = hostNameIn(host);
  return labelIn(hostName, catalog.domain) !== undefined || holderOf(catalog, hostName) !== undefined;
}

/** The routes of the API whose origin a request's Host is, if it is one's. */
export function apiAtHost(catalog: Catalog, host: string | undefined): RouteClaim[] | undefined {
  const label = labelIn(hostNameIn(host), catalog.domain);
  return label === undefined ? undefined : catalog.routesOfApi(label);
}

/** The function whose origin or domain a request's Host is. */
export function functionAtHost(catalog: Catalog, host: string | undefined): FullName {
  const hostName = hostNameIn(host);
  const label = labelIn(hostName, catalog.domain);
  const found = (label && catalog.actionAtOrigin(label)) || holderOf(catalog, hostName);
  if (!found) throw new FwError("NOT_FOUND", `There is no function at ${hostName}.`);
  return found;
}

export function checkDomains(catalog: Catalog, name: FullName, domains: string[] = []): void {
  for (const domain of domains) {
    if (!isGranted(catalog, name.namespace, domain)) {
      throw new FwError("FORBIDDEN", `This namespace may not use ${domain}.`, {
        remedy: "The operator grants that with `fw namespace set NAME --domain`.",
      });
    }
    if (labelIn(domain, catalog.domain)) {
      throw new FwError("CONFLICT", `${domain} has the form of a function's own origin.`, {
        remedy: 'Choose a name without "--".',
      });
    }
    const holder = holderOf(catalog, domain);
    if (holder && pathOf(holder) !== pathOf(name)) {
      throw new FwError("CONFLICT", `${domain} already leads to another function.`, {
        remedy: "Deploy that one without it first.",
      });
    }
  }
}
