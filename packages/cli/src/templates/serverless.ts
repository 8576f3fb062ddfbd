/** Finds the functions of the Serverless Framework's serverless.yml. */
import { existsSync } from "node:fs";
import { parseEnv } from "node:util";
import { LIMITS, type Runtime } from "@fireworks/core";
import type { LambdaLayer } from "../source/lambda-layers.ts";
import { readTextFile } from "../source/user-files.ts";
import { CloudFormation } from "./cloudformation.ts";
import type { Raw } from "./document.ts";
import { Field } from "./field.ts";
import { readEvents, type ServerlessContext } from "./serverless-events.ts";
import { ServerlessVariables } from "./serverless-variables.ts";
import { runtimeNamed, type Service } from "./service.ts";

const USUAL = { memoryMb: 1024, timeoutSeconds: 6, runtime: "nodejs" };
/** What these plugins do, the platform's own build and server do. */
const REPLACED_PLUGINS = /^serverless-(?:offline|esbuild|plugin-typescript|python-requirements|wsgi)$/;
const WSGI_HANDLER = /^wsgi(?:_handler)?\.handler$/;

/** The start of the logical id that the framework gives a function or a layer. */
const logicalIdOf = (key: string): string =>
  (key.slice(0, 1).toUpperCase() + key.slice(1)).replaceAll("-", "Dash").replaceAll("_", "Underscore");

/** The framework lets a section be a list of mappings, as when each comes from a file. */
const entriesOf = (section: Field | undefined): [string, Field][] =>
  section?.items().flatMap((part) => part.entries()) ?? [];

export function readServerless(document: Raw, service: Service): void {
  const environment = { ...process.env };
  const variables = new ServerlessVariables(document, service, environment);
  const nameOf = (key: string, own: Field): string => own.get("name")?.text() ?? `${stackName}-${key}`;
  const cloud = new CloudFormation({
    before: variables.resolve,
    template: () => root.get("resources")?.items()[0]?.raw,
    name: () => stackName,
    region: () => variables.region,
    values: service.values,
    functionName(id) {
      const found = functions.find(([key]) => `${logicalIdOf(key)}LambdaFunction` === id);
      return found && nameOf(...found);
    },
  });
  const root: Field = Field.of(document, cloud.resolve) as Field;
  if (root.get("useDotenv")?.flag()) Object.assign(environment, dotenvOf(service), process.env);

  const provider = root.require("provider");
  const cloudName = provider.require("name");
  if (cloudName.text() !== "aws")
    throw cloudName.mistake(`Only a service for aws runs here, and this is for ${cloudName.text()}.`);
  const declared = root.require("service");
  const { stage, region } = variables;
  const stackName: string = `${service.flags.name ?? (declared.isMapping ? declared.require("name") : declared).text()}-${stage}`;
  const functions: [string, Field][] = entriesOf(root.get("functions"));

  const context = { service, provider, stackName, stage };
  for (const [key, own] of functions) {
    const runtime = runtimeNamed((own.get("runtime") ?? provider.get("runtime"))?.text() ?? USUAL.runtime);
    if (own.has("image")) service.passOver("container images", key);
    else if (!runtime) service.passOver("functions in other languages", key);
    else addFunction(context, root, { key, own, name: nameOf(key, own), region, runtime });
  }
  notePassedOver(root, service);
}

function dotenvOf(service: Service): NodeJS.ProcessEnv {
  const stage = service.values.get("opt:stage") ?? "dev";
  const file = [`.env.${stage}`, ".env"].map((name) => service.near(name)).find(existsSync);
  return file ? parseEnv(readTextFile(file, LIMITS.environmentBytes)) : {};
}

interface Found {
  key: string;
  own: Field;
  name: string;
  region: string;
  runtime: Runtime;
}

function addFunction(context: ServerlessContext, root: Field, { key, own, name, region, runtime }: Found): void {
  const { service, provider, stackName } = context;
  const setting = (property: string): Field | undefined => own.get(property) ?? provider.get(property);
  const handler = own.require("handler").text();
  const wsgiApp = WSGI_HANDLER.test(handler) ? root.get("custom", "wsgi", "app")?.text() : undefined;
  const { routes, schedules } = readEvents(context, key, own);
  const artifact = own.get("package", "artifact") ?? root.get("package", "artifact");
  service.add(
    own,
    { name: stackName, region },
    {
      name,
      runtime,
      path: service.near((artifact ?? own.get("module"))?.text() ?? "."),
      handler: wsgiApp ?? handler,
      isWebApp: wsgiApp !== undefined,
      memory: setting("memorySize") ?? USUAL.memoryMb,
      timeout: setting("timeout") ?? USUAL.timeoutSeconds,
      retries: own.get("maximumRetryAttempts"),
      maxClones: own.get("reservedConcurrency"),
      environments: [provider.get("environment"), own.get("environment")],
      permissions: [provider.get("iam"), provider.get("iamRoleStatements"), own.get("iamRoleStatements")],
      layers: (setting("layers")?.items() ?? []).flatMap((layer) => layerOf(service, root, layer)),
      // A web app gets the request itself, and no event.
      routes: wsgiApp === undefined ? routes : routes.map(({ event: _, ...route }) => route),
      schedules,
    },
  );
}

function layerOf(service: Service, root: Field, reference: Field): LambdaLayer[] {
  const id = reference.raw.missing;
  const [, layer] =
    root
      .get("layers")
      ?.entries()
      .find(([key]) => `${logicalIdOf(key)}LambdaLayer` === id) ?? [];
  const path = layer?.get("path") ?? layer?.get("package", "artifact");
  if (path) return [{ path: service.near(path.text()) }];
  service.passOver("layers in the cloud", id ?? reference.text().split(":")[6] ?? reference.text());
  return [];
}

function notePassedOver(root: Field, service: Service): void {
  for (const part of root.get("resources")?.items() ?? []) {
    for (const [id, resource] of part.get("Resources")?.entries() ?? []) {
      service.passOver(resource.get("Type")?.text() ?? "resources", id);
    }
  }
  for (const name of root.get("constructs")?.keys() ?? []) service.passOver("constructs", name);
  const provider = root.require("provider");
  for (const name of ["iam", "iamRoleStatements", "role"]) {
    if (provider.has(name)) service.passOver("roles", `provider.${name}`);
  }
  const plugins = root.get("plugins");
  for (const plugin of (plugins?.isMapping ? plugins.get("modules") : plugins)?.items() ?? []) {
    if (!REPLACED_PLUGINS.test(plugin.text())) service.passOver("plugins", plugin.text());
  }
}
