import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { mkdir } from "node:fs/promises";
import { dirname } from "node:path";
import { pipeline as pipe } from "node:stream/promises";
import { FwError, inParallel } from "@fireworks/core";
import { exists, remove, upload } from "./objects/store.ts";
import { ResumeLog } from "./resume-log.ts";
import { MAX_REPORTED_ATTEMPTS, type RunReport } from "./run-report.ts";
import { Pace, type SCHEDULES } from "./schedule.ts";
import type { Pipeline } from "./spec.ts";
import { StageCalls, type StageCallsOptions } from "./stage-calls.ts";
import { type Source, streamVideo } from "./stream-video.ts";
import { Workers } from "./workers.ts";

const TICK_MS = 100;
const DELETES_AT_ONCE = 8;

export interface RunOptions extends Pick<StageCallsOptions, "invoke" | "objects"> {
  name: string;
  pipeline: Pipeline;
  /** Paths of files. */
  inputs: string[];
  output: string;
  /** Identifies the code of the stages' functions. A run resumes only if this has not changed. */
  functionVersions: string[];
  schedule: (typeof SCHEDULES)[number];
  workers: number;
  chunkSeconds: number;
  onProgress(runId: string, report: RunReport): void;
  warn(text: string): void;
}

/** A hash of all that decides a run's output. It is the run's id, so the same command finds its earlier work. */
async function digestOf({ pipeline, inputs, functionVersions, chunkSeconds, output }: RunOptions): Promise<string> {
  const hash = createHash("sha256").update(JSON.stringify([pipeline, functionVersions, chunkSeconds, output]));
  for (const input of inputs) {
    const fileHash = createHash("sha256");
    await pipe(createReadStream(input), fileHash);
    hash.update(fileHash.digest());
  }
  return hash.digest("hex").slice(0, 24);
}

/** Coordinates one run, as Sprocket's coordinator does, from the user's own machine. */
export async function runPipeline(options: RunOptions): Promise<RunReport & { id: string; frames: number }> {
  const { name, objects, invoke } = options;
  const runId = await digestOf(options);
  await mkdir(dirname(options.output), { recursive: true });
  const resumeLog = new ResumeLog(`${options.output}.journal`, runId);
  const startedAt = Date.now();
  const began = performance.now();
  const now = (): number => Math.round(performance.now() - began);
  const pace = new Pace(options.schedule);
  const workers = new Workers({ count: options.workers, now, compare: (one, other) => pace.compare(one, other) });
  const calls = new StageCalls({ runId, objects, resumeLog, workers, invoke });
  let progress = (): number => 0;
  const report = (state: RunReport["state"]): RunReport => {
    const attempts = workers.attempts.slice(-MAX_REPORTED_ATTEMPTS);
    const current = { name, state, startedAt, elapsedMs: now(), progress: state === "done" ? 1 : progress(), attempts };
    options.onProgress(runId, current);
    return current;
  };

  const ticking = setInterval(() => {
    workers.dispatch();
    report("running");
  }, TICK_MS);
  try {
    const sources = await readInputs(options, runId, resumeLog, calls);
    const streaming = streamVideo({
      pipeline: options.pipeline,
      path: options.output,
      objects,
      sources,
      calls,
      pace,
      now,
    });
    progress = streaming.progress;
    const frames = await streaming.written;
    const keys = resumeLog.objects;
    await inParallel(keys.length, DELETES_AT_ONCE, (index) => remove(objects, keys[index] as string));
    resumeLog.remove();
    return { id: runId, frames, ...report("done") };
  } catch (error) {
    report("failed");
    throw error;
  } finally {
    clearInterval(ticking);
    workers.stop();
  }
}

/**
 * Uploads and probes the inputs. All are cut into chunks of as many frames as the first one's, so that they pair
 * up.
 */
async function readInputs(
  { inputs, objects, chunkSeconds, warn }: RunOptions,
  runId: string,
  resumeLog: ResumeLog,
  calls: StageCalls,
): Promise<[Source, ...Source[]]> {
  const sources: Source[] = [];
  for (const [number, path] of inputs.entries()) {
    const key = `${runId}/input-${number}`;
    resumeLog.note({ object: key });
    if (!(await exists(objects, key))) await upload(objects, key, path);
    const chunk = sources[0] ? { frames: sources[0].chunkFrames } : { seconds: chunkSeconds };
    const video = await calls.probe(key, chunk).catch((thrown) => {
      const error = FwError.from(thrown);
      if (error.code !== "FUNCTION_FAILED") throw error;
      throw new FwError("BAD_REQUEST", `${path} cannot be read as a video: ${error.message}`);
    });
    if (video.hasAudio) warn(`${path} has sound, which a pipeline leaves out.`);
    sources.push({ ...video, key });
  }
  return sources as [Source, ...Source[]];
}
