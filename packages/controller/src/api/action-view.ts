import { concurrencyOf, type Failure, type Limits, MIB, OPERATOR_NAMESPACE, type ProgressEvent } from "@fireworks/core";
import type { FastifyRequest } from "fastify";
import type { Target } from "../calls/targets.ts";
import { mergePairs, pathOf, shownName } from "../entities/schemas.ts";
import { apiLabel, originLabel } from "../origins.ts";
import type { Services } from "../services.ts";

/** Where the platform is, as the client that asks reaches it. */
export interface Site {
  url: string;
  /** The URL of the origin with this label. */
  originAt(label: string): string;
}

/** With TLS, this host's own clients use a plain port that no other host can reach, and origins are given without it. */
export function siteOf({ protocol, host, port, socket }: FastifyRequest, { catalog, tlsPort }: Services): Site {
  const isLocalPort = protocol === "http" && tlsPort() !== undefined && port === socket.localPort;
  const scheme = isLocalPort ? "https" : protocol;
  const shownPort = isLocalPort ? tlsPort() : port;
  return {
    url: `${protocol}://${host}`,
    originAt: (label) => new URL(`${scheme}://${label}.${catalog.domain}:${shownPort || ""}`).origin,
  };
}

/** A request with no key is taken to be for the operator's namespace, so a tenant's public URL names its own. */
function urlPathOf({ namespace, name }: Target, isPublic: boolean): string {
  const owner = isPublic && namespace !== OPERATOR_NAMESPACE ? `~${encodeURIComponent(namespace)}/` : "";
  return `/fn/${owner}${encodeURIComponent(name)}`;
}

/** OpenWhisk's summary of an action. Beside it are `path` (its name with any package), its URLs, `public` and `report`. */
export function actionSummary(target: Target, site: Site, limits: Limits) {
  const { name, version, publish, annotations, updated } = target;
  const action = target.type === "function" ? target.action : undefined;
  const concurrency = action ? concurrencyOf(action.release.version, action.release.report) : 1;
  const api = action?.definition.options.routes?.find((route) => route.api)?.api;
  const hasPublicRoute = action?.definition.options.routes?.some((route) => route.public) ?? false;
  const isPublic = action?.definition.options.public ?? false;
  return {
    ...shownName(target),
    version,
    publish,
    annotations,
    updated,
    exec: { kind: action?.definition.kind ?? target.type, binary: action?.definition.code.format === "zip" },
    limits: { timeout: 0, memory: 0, ...action?.definition.limits, logs: limits.logBytes / MIB, concurrency },
    path: name,
    url: site.url + urlPathOf(target, isPublic || hasPublicRoute),
    origin: site.originAt(api ? apiLabel({ namespace: target.namespace, name: api }) : originLabel(target)),
    public: isPublic,
    report: action?.release.report,
  };
}

/** `options` may hold variables and addresses, so only the owner sees them. */
export function actionView(target: Target, site: Site, limits: Limits, isOwner = true) {
  const definition = target.type === "function" ? target.action.definition : undefined;
  const summary = actionSummary(target, site, limits);
  const exec = {
    ...summary.exec,
    main: definition?.main,
    fileName: definition?.code.fileName,
    folder: definition?.code.folder,
    components: target.type === "sequence" ? target.components.map((component) => `/${pathOf(component)}`) : undefined,
  };
  return {
    ...summary,
    exec,
    parameters: mergePairs(target.inherited, target.parameters),
    options: isOwner ? definition?.options : undefined,
  };
}
export type ActionView = ReturnType<typeof actionView>;

/** One line of a deploy's streamed reply. The last is `done` or `failed`. */
export type DeployEvent = ProgressEvent | { type: "done"; action: ActionView } | { type: "failed"; failure: Failure };
