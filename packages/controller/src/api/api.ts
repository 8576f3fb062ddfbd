import { FwError } from "@fireworks/core";
import type { FastifyInstance, FastifyRequest } from "fastify";
import packageJson from "../../package.json" with { type: "json" };
import { type Access, requireFunction, requireOperator, requireScope, requireTrusted } from "../access.ts";
import { withoutVersion } from "../calls/targets.ts";
import { described } from "../http/route-description.ts";
import { unauthorized } from "../keyring.ts";
import type { Services } from "../services.ts";
import { addActionRoutes } from "./actions.ts";
import { addActivationRoutes } from "./activations.ts";
import { addBurstRoute } from "./bursts.ts";
import { addInvokeRoute } from "./invoke.ts";
import { addKeyRoutes } from "./keys.ts";
import { addPackageRoutes } from "./packages.ts";
import { addPipelineRoutes } from "./pipelines.ts";
import { addReplayRoute } from "./replay.ts";
import { nameOf } from "./request-fields.ts";
import { addSecretRoutes } from "./secrets.ts";
import { addStatisticsRoute } from "./statistics.ts";
import { addTenantRoutes } from "./tenants.ts";
import { addRuleRoutes, addTriggerRoutes } from "./triggers.ts";
import { addVersionRoutes } from "./versions.ts";

declare module "fastify" {
  interface FastifyRequest {
    /** What the key of an API request may do. */
    access: Access;
    /** That key's namespace. */
    caller: string;
    /** The namespace that its path names. */
    namespace: string;
  }
}

const PREFIX = "/api/v1";
const COLLECTIONS = [
  addActionRoutes,
  addVersionRoutes,
  addInvokeRoute,
  addPackageRoutes,
  addTriggerRoutes,
  addRuleRoutes,
  addActivationRoutes,
  addReplayRoute,
  addStatisticsRoute,
  addSecretRoutes,
  addKeyRoutes,
  addBurstRoute,
  addPipelineRoutes,
];

/** OpenWhisk's REST API, and beside it what OpenWhisk lacks. */
export function addApi(server: FastifyInstance, services: Services): void {
  const { version } = packageJson;
  server.get(PREFIX, described("none", "Name the API's version"), () => ({
    description: "Fireworks API",
    api_version: "1.0.0",
    api_version_path: "v1",
    build: version,
    buildno: version,
  }));

  server.get("/healthz", described("none", "Tell whether the platform takes calls"), () => ({
    status: "ok",
  }));

  /** Holds the request's key to what its route says of itself. */
  async function authorize(request: FastifyRequest): Promise<void> {
    const access = services.keyring.identify(request.headers.authorization);
    if (!access) throw unauthorized(request.headers.authorization);
    const { scope = "owner", isShared, forOneFunction } = request.routeOptions.config;
    const { namespace = "_" } = request.params as { namespace?: string };
    request.access = access;
    request.caller = access.namespace;
    request.namespace = namespace === "_" ? access.namespace : namespace;
    if (request.namespace !== access.namespace && !isShared) {
      throw new FwError("FORBIDDEN", `The key does not belong to the namespace "${namespace}".`);
    }
    requireScope(access, scope);
    requireTrusted(access, request);
    if (forOneFunction === "filtered" || access.function === undefined) return;
    const isNamed = forOneFunction === "if named" && request.namespace === access.namespace;
    // Only a route that takes a version may have one cut off, or the key could deploy a function named "NAME@1.0.0".
    const mayHaveVersion = isNamed && scope !== "deploy";
    const asked = mayHaveVersion ? withoutVersion(services.catalog, nameOf(request)) : nameOf(request);
    requireFunction(access, isNamed ? asked.name : undefined);
  }

  server.decorateRequest("access");
  server.decorateRequest("caller", "");
  server.decorateRequest("namespace", "");

  const metrics = { ...described("read", "Prometheus's metrics, for the operator"), onRequest: authorize };
  server.get("/metrics", metrics, async ({ access }, reply) => {
    requireOperator(access, "reads the metrics");
    const { registry } = services.metrics;
    return reply.type(registry.contentType).send(await registry.metrics());
  });

  async function keyedRoutes(api: FastifyInstance): Promise<void> {
    api.addHook("onRequest", authorize);
    api.get("/status", described("read", "Describe the installation, for the operator"), ({ access }) => {
      requireOperator(access, "reads the status");
      return { version, functions: services.catalog.size, ...services.describe() };
    });
    const whoAmI = described("any key", "Tell what the request's key may do", { forOneFunction: "filtered" });
    api.get("/key", whoAmI, ({ access }) => access);
    api.get(
      "/namespaces",
      described("any key", "Name the key's namespace", { forOneFunction: "filtered" }),
      (request) => [request.caller],
    );
    api.register(async (routes) => addTenantRoutes(routes, services));
    for (const addRoutes of COLLECTIONS) {
      api.register(async (routes) => addRoutes(routes, services), { prefix: "/namespaces/:namespace" });
    }
  }
  server.register(keyedRoutes, { prefix: PREFIX });
}
