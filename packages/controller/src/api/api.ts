import { FwError } from "@fireworks/core";
import type { FastifyInstance } from "fastify";
import packageJson from "../../package.json" with { type: "json" };
import { unauthorized } from "../keyring.ts";
import type { Services } from "../services.ts";
import { addActionRoutes } from "./actions.ts";
import { addActivationRoutes } from "./activations.ts";
import { addInvokeRoute } from "./invoke.ts";
import { addSecretRoutes } from "./secrets.ts";

declare module "fastify" {
  interface FastifyRequest {
    /** The namespace whose key came with an API request. */
    caller: string;
  }
}

const PREFIX = "/api/v1";

/** OpenWhisk's REST API, and beside it what OpenWhisk lacks. */
export function addApi(server: FastifyInstance, services: Services): void {
  const { version } = packageJson;
  server.get(PREFIX, () => ({
    description: "Fireworks API",
    api_version: "1.0.0",
    api_version_path: "v1",
    build: version,
    buildno: version,
  }));

  async function keyedRoutes(api: FastifyInstance): Promise<void> {
    api.decorateRequest("caller", "");
    api.addHook("onRequest", async (request) => {
      const caller = services.keyring.identify(request.headers.authorization);
      if (!caller) throw unauthorized(request.headers.authorization);
      const { namespace = "_" } = request.params as { namespace?: string };
      if (namespace !== "_" && namespace !== caller) {
        throw new FwError("FORBIDDEN", `The key does not belong to the namespace "${namespace}".`);
      }
      request.caller = caller;
    });

    api.get("/status", () => ({ version, functions: services.catalog.size, ...services.describe() }));
    api.get("/namespaces", (request) => [request.caller]);
    for (const addRoutes of [addActionRoutes, addInvokeRoute, addActivationRoutes, addSecretRoutes]) {
      api.register(async (routes) => addRoutes(routes, services), { prefix: "/namespaces/:namespace" });
    }
  }
  server.register(keyedRoutes, { prefix: PREFIX });
}
