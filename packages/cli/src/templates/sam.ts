/** Finds the functions of an AWS SAM template. */
import { basename, dirname, parse, resolve } from "node:path";
import { DEFAULT_ROUTE, type Runtime, USUAL_REGION } from "@fireworks/core";
import { defaultName } from "../source/default-name.ts";
import type { LambdaLayer } from "../source/lambda-layers.ts";
import { CloudFormation } from "./cloudformation.ts";
import type { Raw } from "./document.ts";
import { Field } from "./field.ts";
import { httpCors, readEvents, type SamContext } from "./sam-events.ts";
import { runtimeNamed, type Service } from "./service.ts";

const FUNCTION = "AWS::Serverless::Function";
const LAYER = "AWS::Serverless::LayerVersion";
/** These count through the functions that refer to them. */
const USED_BY_FUNCTIONS = [LAYER, "AWS::Serverless::Api", "AWS::Serverless::HttpApi"];
const USUAL = { memoryMb: 128, timeoutSeconds: 3 };

export function readSam(document: Raw, service: Service): void {
  const name = service.flags.name ?? defaultName(basename(dirname(resolve(service.file))));
  const region = service.values.get("AWS::Region") ?? USUAL_REGION;
  const nameOf = (id: string): string | undefined => {
    const resource = template.get("Resources", id);
    if (resource?.get("Type")?.text() !== FUNCTION) return undefined;
    return resource.get("Properties", "FunctionName")?.text() ?? `${name}-${id}`;
  };
  const { values } = service;
  const cloud = new CloudFormation({
    template: () => document,
    name: () => name,
    region: () => region,
    values,
    functionName: nameOf,
  });
  const template = Field.of(document, cloud.resolve) as Field;
  const context = { service, template, stackName: name };

  for (const [id, resource] of template.require("Resources").entries()) {
    const type = resource.require("Type").text();
    if (USED_BY_FUNCTIONS.includes(type)) continue;
    if (type === FUNCTION && !cloud.isWanted(resource)) continue;
    const verdict = type === FUNCTION ? judge(context, resource) : { kind: type };
    if ("kind" in verdict) service.passOver(verdict.kind, id);
    else addFunction(context, { id, resource, name: nameOf(id) ?? id, region, ...verdict });
  }
}

interface Found {
  id: string;
  resource: Field;
  name: string;
  region: string;
  runtime: Runtime;
}

/** A function's own property, or else the one for all. */
function propertyOf({ template }: SamContext, resource: Field, ...path: string[]): Field | undefined {
  return resource.require("Properties").get(...path) ?? template.get("Globals", "Function", ...path);
}

/** The function's runtime, or the kind of function that it is if it cannot run here. */
function judge(context: SamContext, resource: Field): { runtime: Runtime } | { kind: string } {
  const property = (name: string): Field | undefined => propertyOf(context, resource, name);
  if (property("PackageType")?.text() === "Image") return { kind: "container images" };
  const runtime = runtimeNamed((property("Runtime") ?? resource.require("Properties").require("Runtime")).text());
  if (!runtime) return { kind: "functions in other languages" };
  if (resource.get("Metadata", "BuildMethod")?.text() === "makefile") return { kind: "functions built by a Makefile" };
  const code = property("InlineCode") ? undefined : property("CodeUri");
  return code && !isLocal(code) ? { kind: "functions whose code is in S3" } : { runtime };
}

function addFunction(context: SamContext, { id, resource, name, region, runtime }: Found): void {
  const { service, template, stackName } = context;
  const own = resource.require("Properties");
  const globals = template.get("Globals", "Function");
  const property = (...path: string[]): Field | undefined => propertyOf(context, resource, ...path);
  const inlineCode = own.get("InlineCode")?.text();
  if (own.has("Policies") || own.has("Role")) service.passOver("roles", id);

  const { routes, schedules } = readEvents(context, id, own.get("Events"));
  const url = property("FunctionUrlConfig");
  if (url) {
    const isGuarded = url.require("AuthType").text() !== "NONE";
    routes.push(service.route(url, DEFAULT_ROUTE, isGuarded, { cors: httpCors(url.get("Cors")) }));
  }
  const layers = [globals, own].flatMap((source) => source?.get("Layers")?.items() ?? []);
  service.add(
    resource,
    { name: stackName, region },
    {
      name,
      runtime,
      path: inlineCode === undefined ? service.near(property("CodeUri")?.text() ?? ".") : service.file,
      inlineCode,
      handler: handlerOf((property("Handler") ?? own.require("Handler")).text(), resource),
      memory: property("MemorySize") ?? USUAL.memoryMb,
      timeout: property("Timeout") ?? USUAL.timeoutSeconds,
      retries: property("EventInvokeConfig", "MaximumRetryAttempts"),
      maxClones: property("ReservedConcurrentExecutions"),
      environments: [globals, own].map((source) => source?.get("Environment", "Variables")),
      permissions: [own.get("Policies")],
      layers: layers.flatMap((layer) => layerOf(context, id, layer)),
      routes,
      schedules,
    },
  );
}

const isLocal = (uri: Field): boolean => !uri.isMapping && !uri.text().startsWith("s3://");

/** esbuild puts its output at the top, so a handler may leave out the folders of its entry point. */
function handlerOf(handler: string, resource: Field): string {
  const entryPoints = resource.get("Metadata", "BuildProperties", "EntryPoints")?.items() ?? [];
  const [, module = "", exported] = /^(.*?)\.([^/]*)$/.exec(handler) ?? [];
  const sources = entryPoints.map((entry) => parse(entry.text()));
  const source = sources.find(({ dir, name }) => `/${dir}/${name}`.endsWith(`/${module}`));
  return source?.dir ? `${source.dir}/${source.name}.${exported}` : handler;
}

function layerOf({ service, template }: SamContext, functionId: string, reference: Field): LambdaLayer[] {
  const id = reference.raw.missing;
  const layer = id === undefined ? undefined : template.get("Resources", id);
  const content = layer?.get("Type")?.text() === LAYER ? layer.require("Properties").require("ContentUri") : undefined;
  if (!layer || !content || !isLocal(content)) {
    service.passOver("layers in the cloud", id ?? reference.text().split(":")[6] ?? `of ${functionId}`);
    return [];
  }
  // `sam build` puts what it builds in the runtime's own folder.
  const builtFor = runtimeNamed(layer.get("Metadata", "BuildMethod")?.text() ?? "");
  return [{ path: service.near(content.text()), folder: builtFor }];
}
