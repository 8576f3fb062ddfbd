/**
 * /openapi.json. @fastify/swagger gathers every route as it is added, so none can be left out of the document. Queries,
 * bodies and errors are described by the schemas that check them, which each route names in its description.
 */
import swagger from "@fastify/swagger";
import type { FastifyInstance, FastifySchema, RouteOptions } from "fastify";
import { z } from "zod";
import packageJson from "../../package.json" with { type: "json" };
import { ErrorBody } from "../http/replies.ts";
import { described } from "../http/route-description.ts";

/** The routes that call functions take every method. The document shows these four. */
const SHOWN_METHODS = ["get", "put", "post", "delete"];
const METHODS_WITH_BODY = ["put", "post"];

const KEY = [{ bearer: [] }, { basic: [] }] as Record<string, string[]>[];
const RESPONSES = { "2XX": { description: "Success" }, default: { $ref: "#/components/responses/Error" } };

interface Operation {
  requestBody?: { content: object } | undefined;
  responses: object;
}

/** Serves the document of all the routes that are added after this. */
export async function describeRoutes(server: FastifyInstance): Promise<void> {
  await server.register(swagger, {
    openapi: {
      openapi: "3.1.0",
      info: {
        title: "Fireworks",
        version: packageJson.version,
        description: "A namespace of `_` stands for the key's own.",
      },
      components: {
        securitySchemes: { bearer: { type: "http", scheme: "bearer" }, basic: { type: "http", scheme: "basic" } },
        responses: {
          Error: {
            description: "A named error",
            content: { "application/json": { schema: jsonSchemaOf(ErrorBody, "output") } },
          },
        },
      },
    },
    convertConstToEnum: false,
    transform: ({ url, route }) => ({ url: route.config?.shownPath ?? url, schema: schemaOfRoute(route) }),
  });

  let document: object | undefined;
  server.get("/openapi.json", described("none", "This document"), () => {
    document ??= finishDocument(server.swagger());
    return document;
  });
}

function schemaOfRoute({ config = {} }: RouteOptions): FastifySchema {
  const { summary, query, body, scope } = config;
  return {
    summary,
    description: `Scope: ${scope}.`,
    security: scope === "none" ? [] : KEY,
    querystring: query && jsonSchemaOf(query, "input"),
    body: body && jsonSchemaOf(body, "input"),
    consumes: [body instanceof z.ZodString ? "text/plain" : "application/json"],
  };
}

function jsonSchemaOf(schema: z.ZodType, io: "input" | "output"): object {
  const { $schema: _, ...jsonSchema } = z.toJSONSchema(schema, { io, unrepresentable: "any" });
  return jsonSchema;
}

function finishDocument(gathered: { paths?: object }): object {
  const paths = Object.entries(gathered.paths ?? {}).map(([path, operations]) => [path, finishPath(operations)]);
  return { ...gathered, paths: Object.fromEntries(paths) };
}

/** The plugin marks every body as required, which ours are not, and gives it to every method of its route. */
function finishPath(gathered: Record<string, Operation>): Record<string, Operation> {
  const finished: Record<string, Operation> = {};
  for (const method of SHOWN_METHODS) {
    const operation = gathered[method];
    if (!operation) continue;
    const content = METHODS_WITH_BODY.includes(method) ? operation.requestBody?.content : undefined;
    finished[method] = { ...operation, requestBody: content && { content }, responses: RESPONSES };
  }
  return finished;
}
