import { basename, dirname } from "node:path";
import type { ActionBody, ActionView, DeployOptions } from "@fireworks/controller";
import { FwError, type Progress, type Route } from "@fireworks/core";
import { type ApiClient, ownPath, unlessMissing } from "../api-client.ts";
import { type DeployResult, deployResult } from "../deploy-report.ts";
import { parseJson } from "../flag-values.ts";
import { shellWord } from "../format.ts";
import type { LambdaLayer } from "../source/lambda-layers.ts";
import { inlineSource, readSource, type Source } from "../source/read-source.ts";
import { checkCron, type Feed, feedsOfCron, setSchedules } from "../triggers.ts";
import { readEnvFile } from "./env-file.ts";
import type { FunctionFlags } from "./function-flags.ts";

const MISSING_IMPORT = /Cannot find (?:module|package)|Could not resolve|No module named|attempted relative import/;

export interface FunctionPlan {
  path: string;
  flags: FunctionFlags;
  /** For a function of a template, what no flag can say. */
  service?: {
    name: string;
    inlineCode: string | undefined;
    layers: LambdaLayer[];
    routes: Route[];
    schedules: Feed[];
  };
}

/** A function that has been read from disk, and is ready to send. */
export interface Packed extends FunctionPlan {
  name: string;
  source: Source;
  action: ActionBody;
}

/** The annotation that names the template's service that a function is of. */
export const SERVICE_ANNOTATION = "fw-service";

export async function pack(plan: FunctionPlan): Promise<Packed> {
  const { path, flags, service } = plan;
  if (flags.value) throw new FwError("BAD_REQUEST", "--value is for a SAM template or a serverless.yml.");
  await checkCron(flags.cron);
  const source =
    service?.inlineCode !== undefined && flags.runtime
      ? inlineSource(service.inlineCode, flags.runtime)
      : readSource(path, { ...flags, lambdaLayers: service?.layers });
  return { ...plan, source, name: flags.name ?? source.name, action: describeAction(source, plan) };
}

/** The live function or sequence of that name, without its code. */
export function findAction(api: ApiClient, name: string): Promise<ActionView | undefined> {
  return unlessMissing(api.json<ActionView>({ path: ownPath("actions", name), query: { code: false } }));
}

export interface DeployChoices {
  /** A function that is live just as it is described gets no new version. */
  unlessSame: boolean;
  /** Without it, nothing that is live changes: neither the version nor its schedules. */
  promote: boolean;
  onProgress: Progress;
}

export async function deployFunction(
  api: ApiClient,
  { path, flags, service, name, source, action }: Packed,
  { unlessSame, promote, onProgress }: DeployChoices,
): Promise<DeployResult & { changed: boolean }> {
  const before = unlessSame ? await findAction(api, name) : undefined;
  const { upload } = await api.json<{ upload: string }>({
    method: "POST",
    path: ownPath("uploads"),
    body: source.code,
  });
  const put = {
    path: ownPath("actions", name),
    query: { overwrite: true, unlessSame, promote, reinstall: flags.reinstall },
    body: JSON.stringify({ ...action, exec: { ...action.exec, upload } }),
  };
  const live = await api.change({ method: "PUT", ...put }, onProgress).catch((error) => {
    throw source.isSingleFile ? withFolderRemedy(FwError.from(error), path) : error;
  });
  if (promote) await setSchedules(api, name, service?.schedules ?? feedsOfCron(flags.cron), onProgress);
  const url = promote ? api.urlOf(live) : api.urlOfVersion(live);
  return { ...deployResult(live, url), changed: live.version !== before?.version };
}

interface DeployedSequence {
  name: string;
  version: string;
  url: string;
  origin: string;
  steps: ActionView["exec"]["components"];
  changed: boolean;
}

export async function deploySequence(
  api: ApiClient,
  name: string,
  steps: string[],
  unlessSame: boolean,
): Promise<DeployedSequence> {
  const path = ownPath("actions", name);
  const before = unlessSame ? await findAction(api, name) : undefined;
  // The platform gives steps back with their namespace, so they are compared in that form.
  const absolute = steps.map((step) => (step.startsWith("/") ? step : `/${before?.namespace.split("/")[0]}/${step}`));
  const changed = JSON.stringify(before?.exec.components) !== JSON.stringify(absolute);
  const body = JSON.stringify({ exec: { kind: "sequence", components: steps } });
  const live =
    before && !changed ? before : await api.json<ActionView>({ method: "PUT", path, query: { overwrite: true }, body });
  const { version, origin, exec } = live;
  return { name, version, url: api.urlOf(live), origin, steps: exec.components, changed };
}

function withFolderRemedy(error: FwError, path: string): FwError {
  if (!MISSING_IMPORT.test(error.message)) return error;
  const command = `fw deploy ${shellWord(dirname(path))} --entry ${shellWord(basename(path))}`;
  const remedy = `A file is deployed alone. \`${command}\` brings its folder, with any package.json or requirements.txt.`;
  return new FwError(error.code, error.message, { remedy });
}

/** States every setting, so that a deploy depends on its flags and never on the version before. */
function describeAction({ runtime, fileName, folder }: Source, { flags, service }: FunctionPlan): ActionBody {
  const options = optionsOf(flags);
  return {
    exec: { kind: `${runtime}:default`, main: flags.handler, fileName, folder },
    parameters: flags.param ?? [],
    ...(service
      ? { annotations: [{ key: SERVICE_ANNOTATION, value: service.name }] }
      : { delAnnotations: [SERVICE_ANNOTATION] }),
    limits: { timeout: flags.timeout ?? null, memory: flags.memory ?? null, concurrency: flags.concurrency ?? null },
    options: {
      ...options,
      build: { command: flags.build, apt: flags.apt, secrets: flags.buildSecret },
      routes: service?.routes ?? options.routes,
    },
  };
}

/** All but the build's. One whose flag was left out is undefined. */
export function optionsOf(flags: FunctionFlags): Omit<DeployOptions, "build"> {
  const { style, warmupNetwork, fresh, spares, restore, cpus, maxClones, retries, allow } = flags;
  return {
    style,
    warmupNetwork,
    jit: flags.jit ? undefined : false,
    fresh,
    spares,
    restore,
    cpus,
    maxClones,
    retries,
    allow,
    warmup: flags.warmup === false ? [] : flags.warmup?.map(parseJson),
    diskMb: flags.disk,
    env: Object.fromEntries([...(flags.envFile ?? []).flatMap(readEnvFile), ...(flags.env ?? [])]),
    secrets: flags.secret,
    public: flags.public,
    recordBodies: flags.recordBodies,
    event: flags.event,
    routes: flags.route?.map((key) => ({ key })),
    invokeApi: flags.invokeApi,
    layers: flags.layer && [flags.layer],
    domains: flags.domain,
  };
}
