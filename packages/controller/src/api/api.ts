import { FwError, OPERATOR_NAMESPACE } from "@fireworks/core";
import type { FastifyInstance } from "fastify";
import packageJson from "../../package.json" with { type: "json" };
import { described } from "../http/route-description.ts";
import { unauthorized } from "../keyring.ts";
import type { Services } from "../services.ts";
import { addActionRoutes } from "./actions.ts";
import { addActivationRoutes } from "./activations.ts";
import { addBurstRoute } from "./bursts.ts";
import { addInvokeRoute } from "./invoke.ts";
import { addPackageRoutes } from "./packages.ts";
import { addPipelineRoutes } from "./pipelines.ts";
import { addSecretRoutes } from "./secrets.ts";
import { addTenantRoutes } from "./tenants.ts";
import { addRuleRoutes, addTriggerRoutes } from "./triggers.ts";

declare module "fastify" {
  interface FastifyRequest {
    /** The namespace whose key came with an API request. */
    caller: string;
    /** The namespace that its path names. */
    namespace: string;
  }
}

const PREFIX = "/api/v1";
const COLLECTIONS = [
  addActionRoutes,
  addInvokeRoute,
  addPackageRoutes,
  addTriggerRoutes,
  addRuleRoutes,
  addActivationRoutes,
  addSecretRoutes,
  addBurstRoute,
  addPipelineRoutes,
];

/** OpenWhisk's REST API, and beside it what OpenWhisk lacks. */
export function addApi(server: FastifyInstance, services: Services): void {
  const { version } = packageJson;
  server.get(PREFIX, described("Name the API's version", { needsKey: false }), () => ({
    description: "Fireworks API",
    api_version: "1.0.0",
    api_version_path: "v1",
    build: version,
    buildno: version,
  }));

  server.get("/healthz", described("Tell whether the platform takes calls", { needsKey: false }), () => ({
    status: "ok",
  }));

  server.get("/metrics", described("Prometheus's metrics, for the operator"), async ({ headers }, reply) => {
    const caller = services.keyring.identify(headers.authorization);
    if (!caller) throw unauthorized(headers.authorization);
    if (caller !== OPERATOR_NAMESPACE) throw new FwError("FORBIDDEN", "Only the operator's key reads the metrics.");
    const { registry } = services.metrics;
    return reply.type(registry.contentType).send(await registry.metrics());
  });

  async function keyedRoutes(api: FastifyInstance): Promise<void> {
    api.decorateRequest("caller", "");
    api.decorateRequest("namespace", "");
    api.addHook("onRequest", async (request) => {
      const caller = services.keyring.identify(request.headers.authorization);
      if (!caller) throw unauthorized(request.headers.authorization);
      const { namespace = "_" } = request.params as { namespace?: string };
      if (namespace !== "_" && namespace !== caller && !request.routeOptions.config.isShared) {
        throw new FwError("FORBIDDEN", `The key does not belong to the namespace "${namespace}".`);
      }
      request.caller = caller;
      request.namespace = namespace === "_" ? caller : namespace;
    });

    api.get("/status", described("Describe the installation, for the operator"), ({ caller }) => {
      if (caller !== OPERATOR_NAMESPACE) throw new FwError("FORBIDDEN", "Only the operator's key reads the status.");
      return { version, functions: services.catalog.size, ...services.describe() };
    });
    api.get("/namespaces", described("Name the key's namespace"), (request) => [request.caller]);
    api.register(async (routes) => addTenantRoutes(routes, services));
    for (const addRoutes of COLLECTIONS) {
      api.register(async (routes) => addRoutes(routes, services), { prefix: "/namespaces/:namespace" });
    }
  }
  server.register(keyedRoutes, { prefix: PREFIX });
}
