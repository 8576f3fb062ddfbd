import { Failure } from "@fireworks/core";
import { RunReport } from "@fireworks/pipelines/server";
import { z } from "zod";
import { ActionBody } from "../action-definition.ts";
import { CommonBody, Grants } from "../entities/schemas.ts";
import { GetQuery, PutActionQuery, RollbackQuery } from "./actions.ts";
import { ActivationsQuery } from "./activations.ts";
import { BurstQuery } from "./bursts.ts";
import { PutQuery } from "./entity-routes.ts";
import { InvokeQuery } from "./invoke.ts";
import { PackageBody } from "./packages.ts";
import { ForceQuery, ListQuery } from "./request-fields.ts";
import { TenantBody } from "./tenants.ts";
import { RuleBody, RuleState } from "./triggers.ts";

type Operation = [summary: string, query?: z.ZodObject | undefined, body?: z.ZodType];
type Path = Partial<Record<"get" | "put" | "post" | "delete", Operation>>;

const ANY_JSON = z.unknown();
const ErrorReply = z.object({
  error: z.string(),
  code: z.string().optional(),
  reason: Failure.shape.code,
  remedy: z.string(),
});

const entity = (noun: string, body: z.ZodType): Path => ({
  get: [`Describe ${noun}`],
  put: [`Create or change ${noun}`, PutQuery, body],
  delete: [`Delete ${noun}`],
});

const ACTION: Path = {
  get: ["Describe an action", GetQuery],
  put: ["Deploy an action, and reply when it is live", PutActionQuery, ActionBody],
  post: ["Invoke an action", InvokeQuery, ANY_JSON],
  delete: ["Delete an action and its versions"],
};

const IN_A_NAMESPACE: Record<string, Path> = {
  actions: { get: ["List actions", ListQuery] },
  "actions/{name}": ACTION,
  "actions/{parent}/{name}": ACTION,
  "versions/{name}": { get: ["List a function's versions"] },
  "versions/{name}/rollback": { post: ["Make an earlier version live", RollbackQuery] },
  "clones/{name}": { get: ["Count a function's clones on each invoker"] },
  "bursts/{name}": { post: ["Run a function as a job, and gather its results", BurstQuery, ANY_JSON] },
  pipelines: { get: ["List the latest pipeline runs"] },
  "pipelines/{name}": { put: ["Report a pipeline run's progress", undefined, RunReport] },
  "pipelines/{name}/timeline": { get: ["Draw a run's workers, as SVG"] },
  activations: { get: ["List activations, latest first", ActivationsQuery] },
  "activations/{id}": { get: ["Read an activation"] },
  "activations/{id}/logs": { get: ["Read an activation's logs"] },
  "activations/{id}/result": { get: ["Read an activation's result"] },
  packages: { get: ["List packages", ListQuery] },
  "packages/{name}": { ...entity("a package", PackageBody), delete: ["Delete a package", ForceQuery] },
  triggers: { get: ["List triggers", ListQuery] },
  "triggers/{name}": { ...entity("a trigger", CommonBody), post: ["Fire a trigger", undefined, ANY_JSON] },
  rules: { get: ["List rules", ListQuery] },
  "rules/{name}": { ...entity("a rule", RuleBody), post: ["Turn a rule on or off", undefined, RuleState] },
  secrets: { get: ["List secrets, without their values"] },
  "secrets/{name}": {
    put: ["Store the body as a secret", undefined, z.string()],
    delete: ["Delete a secret", ForceQuery],
  },
};

const calls = (what: string): Path => ({
  get: [what],
  put: [what, undefined, ANY_JSON],
  post: [what, undefined, ANY_JSON],
  delete: [what],
});

const WITHOUT_KEY: Record<string, Path> = {
  "/healthz": { get: ["Tell whether the platform takes calls"] },
  "/openapi.json": { get: ["This document"] },
  "/objects/{namespace}/{run}/{name}": {
    get: ["Read a pipeline's object, by a signed URL"],
    put: ["Write one"],
    delete: ["Delete one"],
  },
  "/api/v1": { get: ["Name the API's version"] },
  "/api/v1/web/{namespace}/{package}/{name}": calls("Call a web action"),
};

const WITH_KEY: Record<string, Path> = {
  "/fn/{name}": calls("Call a function. A public one needs no key."),
  "/metrics": { get: ["Prometheus's metrics, for the operator"] },
  "/api/v1/status": { get: ["Describe the installation, for the operator"] },
  "/api/v1/namespaces": { get: ["Name the key's namespace"] },
  "/api/v1/tenants": { get: ["List namespaces, for the operator"] },
  "/api/v1/tenants/{name}": {
    ...entity("a namespace", Grants.partial().extend(TenantBody.shape)),
    delete: ["Delete a namespace", ForceQuery],
  },
  ...Object.fromEntries(
    Object.entries(IN_A_NAMESPACE).map(([path, operations]) => [`/api/v1/namespaces/{namespace}/${path}`, operations]),
  ),
};

function schemaOf(schema: z.ZodType, io: "input" | "output" = "input"): z.core.JSONSchema.JSONSchema {
  const { $schema: _, ...described } = z.toJSONSchema(schema, { io, unrepresentable: "any" });
  return described;
}

function describe(path: string, [summary, query, body]: Operation, needsKey: boolean): object {
  const inPath = [...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => ({
    name,
    in: "path",
    required: true,
    schema: { type: "string" },
  }));
  const inQuery = Object.entries((query && schemaOf(query).properties) ?? {}).map(([name, schema]) => ({
    name,
    in: "query",
    schema,
  }));
  return {
    summary,
    parameters: [...inPath, ...inQuery],
    security: needsKey ? [{ bearer: [] }, { basic: [] }] : [],
    requestBody: body && {
      content: { [body instanceof z.ZodString ? "text/plain" : "application/json"]: { schema: schemaOf(body) } },
    },
    responses: { "2XX": { description: "Success" }, default: { $ref: "#/components/responses/Error" } },
  };
}

/** Queries, bodies and errors are described by the schemas that check them. */
export function openApiDocument(version: string): object {
  const paths = Object.entries({ ...WITHOUT_KEY, ...WITH_KEY }).map(([path, operations]) => [
    path,
    Object.fromEntries(
      Object.entries(operations).map(([method, operation]) => [method, describe(path, operation, path in WITH_KEY)]),
    ),
  ]);
  return {
    openapi: "3.1.0",
    info: { title: "Fireworks", version, description: "A namespace of `_` stands for the key's own." },
    paths: Object.fromEntries(paths),
    components: {
      securitySchemes: { bearer: { type: "http", scheme: "bearer" }, basic: { type: "http", scheme: "basic" } },
      responses: {
        Error: {
          description: "A named error",
          content: { "application/json": { schema: schemaOf(ErrorReply, "output") } },
        },
      },
    },
  };
}
