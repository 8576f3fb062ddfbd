import { setMaxListeners } from "node:events";
import { accessSync, statSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { basename, resolve } from "node:path";
import type { ActivationView } from "@fireworks/controller";
import { FwError, MIB } from "@fireworks/core";
import * as pipelines from "@fireworks/pipelines";
import { errorOf } from "./activation-report.ts";
import { type ApiClient, LONG_PATIENCE_MS, ownPath } from "./api-client.ts";
import type { Connector } from "./connector.ts";
import { stagePrinter } from "./deploy-report.ts";
import { formatMs } from "./format.ts";
import type { Output } from "./output.ts";
import { ProgressReporter } from "./pipeline-progress.ts";
import { deployFunction, findAction, pack } from "./project/deploy.ts";
import { readTextFile, unreadable } from "./source/user-files.ts";

const STAGE_TIMEOUT_MS = 600_000;

export interface PipelineFlags extends Pick<pipelines.RunOptions, "schedule" | "workers" | "output"> {
  input: string[];
  chunk: number;
  memory: number;
  store?: string;
  allow?: string[];
  timeline?: string;
}

export async function runPipespec(
  spec: string,
  flags: PipelineFlags,
  output: Output,
  connector: Connector,
): Promise<void> {
  const pipeline = pipelines.parsePipespec(spec, readTextFile(spec, MIB));
  checkInputs(spec, pipeline.inputs, flags);
  const s3 = flags.store === undefined ? undefined : pipelines.s3Objects(flags.store, process.env);
  const api = await connector.api();
  const functionVersions = await versionsOfUsersStages(api, pipeline);
  await deployStages(api, flags.memory, [...(s3?.allow ?? []), ...(flags.allow ?? [])], output);

  const [namespace = ""] = await api.json<string[]>({ path: ["namespaces"] });
  const progress = new ProgressReporter(api, output);
  // A call that lost to its cover may still be open at the end, and would keep the command from exiting.
  const ended = new AbortController();
  setMaxListeners(0, ended.signal);
  const { attempts, ...run } = await pipelines
    .runPipeline({
      pipeline,
      functionVersions,
      name: basename(spec),
      inputs: flags.input,
      output: resolve(flags.output),
      schedule: flags.schedule,
      workers: flags.workers,
      chunkSeconds: flags.chunk,
      onProgress: (runId, report) => progress.note(runId, report),
      objects: s3 ?? pipelines.platformObjects(api, namespace),
      invoke: (name, parameters) => invoke(api, name, parameters, ended.signal),
      warn: (text) => output.say(`warning: ${text}`),
    })
    .finally(() => {
      ended.abort();
      return progress.sent();
    });
  if (flags.timeline) await writeFile(flags.timeline, pipelines.drawTimeline({ attempts, ...run }));
  const failed = attempts.filter(({ outcome }) => outcome === "failed").length;
  const covers = attempts.filter(({ isCover }) => isCover).length;
  const calls = `${attempts.length} calls, ${failed} failed, ${covers} to cover stragglers`;
  output.result(
    { ...run, output: flags.output, attempts },
    `Wrote ${flags.output}: ${run.frames} frames in ${formatMs(run.elapsedMs)} (${calls}).`,
  );
}

function checkInputs(spec: string, wanted: number, { input, output }: PipelineFlags): void {
  if (input.length !== wanted) {
    throw new FwError("BAD_REQUEST", `${spec} takes ${wanted} --input, and was given ${input.length}.`);
  }
  for (const path of input) {
    if (resolve(path) === resolve(output)) {
      throw new FwError("BAD_REQUEST", `The output would replace the input ${path}.`);
    }
    try {
      accessSync(path);
      if (!statSync(path).isFile() || statSync(path).size === 0) throw new Error("it is empty, or no file");
    } catch (cause) {
      throw unreadable(path, cause);
    }
  }
}

/** Also refuses a node whose function is not deployed. */
async function versionsOfUsersStages(api: ApiClient, { nodes }: pipelines.Pipeline): Promise<string[]> {
  const versions: string[] = [];
  for (const node of nodes.filter(({ stage }) => !stage)) {
    const found = await findAction(api, node.functionName);
    if (!found) throw node.mistake("function", `There is no function named "${node.functionName}".`);
    versions.push(`${found.version} ${found.updated}`);
  }
  return versions;
}

async function deployStages(api: ApiClient, memory: number, allow: string[], output: Output): Promise<void> {
  const flags = {
    name: pipelines.BUILT_IN_FUNCTION,
    layer: "ffmpeg",
    warmup: false,
    jit: false,
    spares: 0,
    timeout: STAGE_TIMEOUT_MS,
  } as const;
  const packed = await pack({ path: pipelines.STAGES_FOLDER, flags: { ...flags, memory, allow } });
  using stages = stagePrinter(output);
  await deployFunction(api, packed, { unlessSame: true, promote: true, onProgress: stages.onProgress });
}

async function invoke(api: ApiClient, name: string, parameters: object, signal: AbortSignal): Promise<unknown> {
  const request = {
    method: "POST",
    path: ownPath("actions", name),
    query: { wait: true },
    body: JSON.stringify(parameters),
  } as const;
  const activation = await api.json<ActivationView>({ ...request, patienceMs: LONG_PATIENCE_MS, signal });
  if (activation.response.success) return activation.response.result;
  const remedy = `\`fw activation ${activation.activationId}\` shows its output. The same command resumes the run.`;
  throw new FwError(activation.failure?.code ?? "FUNCTION_FAILED", errorOf(activation), { remedy });
}
