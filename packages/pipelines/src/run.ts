import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { mkdir } from "node:fs/promises";
import { dirname } from "node:path";
import { pipeline as pipe } from "node:stream/promises";
import { FwError, inParallel } from "@fireworks/core";
import { InOrder } from "./batchers.ts";
import { framesIn, type StreamEvent } from "./events.ts";
import { Flow } from "./flow.ts";
import { Journal } from "./resume-log.ts";
import { download, exists, remove, upload } from "./objects/store.ts";
import { MAX_REPORTED_ATTEMPTS, type RunReport } from "./run-report.ts";
import { Pace, type SCHEDULES } from "./schedule.ts";
import type { Pipeline } from "./spec.ts";
import { StageCalls, type StageCallsOptions, type Video } from "./stage-calls.ts";
import { openOutput } from "./video/output.ts";
import { Workers } from "./workers.ts";

const TICK_MS = 100;
const DELETES_AT_ONCE = 8;

export interface RunOptions extends Pick<StageCallsOptions, "invoke" | "objects"> {
  name: string;
  pipeline: Pipeline;
  /** Paths of files. */
  inputs: string[];
  output: string;
  /** What stands for the code of the stages' functions. A run resumes only on the same. */
  functionVersions: string[];
  schedule: (typeof SCHEDULES)[number];
  workers: number;
  chunkSeconds: number;
  onProgress(runId: string, report: RunReport): void;
  warn(text: string): void;
}

async function digestOf({ pipeline, inputs, functionVersions, chunkSeconds, output }: RunOptions): Promise<string> {
  const hash = createHash("sha256").update(JSON.stringify([pipeline, functionVersions, chunkSeconds, output]));
  for (const input of inputs) {
    const own = createHash("sha256");
    await pipe(createReadStream(input), own);
    hash.update(own.digest());
  }
  return hash.digest("hex").slice(0, 24);
}

/** Coordinates one run, as Sprocket's coordinator does, from the user's own machine. */
export async function runPipeline(options: RunOptions): Promise<RunReport & { id: string; frames: number }> {
  const { name, objects, invoke } = options;
  const runId = await digestOf(options);
  await mkdir(dirname(options.output), { recursive: true });
  const journal = new Journal(`${options.output}.journal`, runId);
  const [startedAt, began] = [Date.now(), performance.now()];
  const now = (): number => Math.round(performance.now() - began);
  const pace = new Pace(options.schedule);
  const workers = new Workers({ count: options.workers, now, compare: (one, other) => pace.compare(one, other) });
  const calls = new StageCalls({ runId, objects, journal, workers, invoke });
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
    const sources = await readInputs(options, runId, journal, calls);
    const streaming = streamThrough(options, sources, { calls, pace, now });
    progress = streaming.progress;
    const frames = await streaming.written;
    await inParallel(journal.objects.length, DELETES_AT_ONCE, (index) =>
      remove(objects, journal.objects[index] as string),
    );
    journal.remove();
    return { id: runId, frames, ...report("done") };
  } catch (error) {
    report("failed");
    throw error;
  } finally {
    clearInterval(ticking);
    workers.stop();
  }
}

type Source = Video & { key: string };

/** Every input is cut into chunks of as many frames as the first. */
async function readInputs(
  { inputs, objects, chunkSeconds, warn }: RunOptions,
  runId: string,
  journal: Journal,
  calls: StageCalls,
) {
  const sources: Source[] = [];
  for (const [number, path] of inputs.entries()) {
    const key = `${runId}/input-${number}`;
    journal.note({ object: key });
    if (!(await exists(objects, key))) await upload(objects, key, path);
    const video = await calls
      .probe(key, sources[0] ? { frames: sources[0].chunkFrames } : { seconds: chunkSeconds })
      .catch((thrown) => {
        const error = FwError.from(thrown);
        if (error.code !== "FUNCTION_FAILED") throw error;
        throw new FwError("BAD_REQUEST", `${path} cannot be read as a video: ${error.message}`);
      });
    if (video.hasAudio) warn(`${path} has sound, which a pipeline leaves out.`);
    sources.push({ ...video, key });
  }
  return sources as [Source, ...Source[]];
}

function streamThrough(
  { pipeline, output: path, objects }: RunOptions,
  sources: [Source, ...Source[]],
  { calls, pace, now }: { calls: StageCalls; pace: Pace; now(): number },
): { progress(): number; written: Promise<number> } {
  const [video] = sources;
  const { chunkFrames, rate } = video;
  const frames = Math.min(...sources.map((source) => source.frames));
  const output = openOutput(path, video);
  const [order, enteredAt, start] = [new InOrder(), [] as number[], now()];
  const failure = Promise.withResolvers<never>();
  let [writing, framesWritten] = [Promise.resolve(), 0];

  function write(event: StreamEvent): void {
    pace.noteOutput(enteredAt[Math.floor(event.first / chunkFrames)] ?? 0, now() - start);
    framesWritten += framesIn(event);
    for (const { key, count } of event.parts)
      writing = writing.then(async () => output.append(await download(objects, key), count));
    writing.catch(failure.reject);
  }
  const flow = new Flow(pipeline, {
    runStage: (node, depth, events) => calls.run(node, depth, events, video),
    onOutput: (event) => order.accept(event).forEach(write),
  });

  function admit(): void {
    for (let first = enteredAt.length * chunkFrames; first < frames; first += chunkFrames) {
      if (now() - start < pace.dueAt((1000 * first * rate[1]) / rate[0])) return;
      const [chunk, span] = [enteredAt.push(now() - start) - 1, Math.min(chunkFrames, frames - first)];
      for (const [number, { key, seeks }] of sources.entries()) {
        flow.emit(`input_${number}`, { first, span, seek: seeks[chunk], parts: [{ key, skip: first, count: span }] });
      }
    }
    flow.endInputs();
  }
  async function complete(): Promise<number> {
    using _ = setInterval(admit, TICK_MS);
    admit();
    await Promise.race([flow.ended, failure.promise]);
    await writing;
    if (framesWritten === 0)
      throw new FwError("BAD_REQUEST", "The pipeline kept no frame, so there is no video to write.");
    await output.finish();
    return framesWritten;
  }
  return { progress: () => Math.min(1, flow.framesDone / frames), written: complete() };
}
