import { FwError, OPERATOR_NAMESPACE } from "@fireworks/core";
import type { Catalog } from "./catalog.ts";
import { type FullName, pathOf } from "./entities/schemas.ts";

const isGranted = (catalog: Catalog, namespace: string, domain: string): boolean =>
  namespace === OPERATOR_NAMESPACE || catalog.grantsOf(namespace).domains.includes(domain);

/** The function that a request's Host leads to, if any. */
export function functionAtHost(catalog: Catalog, host = ""): FullName | undefined {
  const domain = host.toLowerCase().replace(/\.?(?::\d+)?$/, "");
  return catalog.claimantsOf(domain).find(({ namespace }) => isGranted(catalog, namespace, domain));
}

export function checkDomains(catalog: Catalog, name: FullName, domains: string[] = []): void {
  for (const domain of domains) {
    if (!isGranted(catalog, name.namespace, domain)) {
      throw new FwError("FORBIDDEN", `This namespace may not use ${domain}.`, {
        remedy: "The operator grants that with `fw namespace set NAME --domain`.",
      });
    }
    const holder = functionAtHost(catalog, domain);
    if (holder && pathOf(holder) !== pathOf(name)) {
      throw new FwError("CONFLICT", `${domain} already leads to another function.`, {
        remedy: "Deploy that one without it first.",
      });
    }
  }
}
