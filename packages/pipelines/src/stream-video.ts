/**
 * The middle of a run. Chunks of the inputs enter the flow when the pace allows. What comes out, in any order, is put
 * back in the order of the source, and appended to the output one segment at a time.
 */
import { FwError } from "@fireworks/core";
import pLimit from "p-limit";
import { InOrder } from "./batchers.ts";
import { framesIn, type Part, type StreamEvent } from "./events.ts";
import { Flow } from "./flow.ts";
import { download, type ObjectStore } from "./objects/store.ts";
import type { Pace } from "./schedule.ts";
import type { Pipeline } from "./spec.ts";
import type { StageCalls, Video } from "./stage-calls.ts";
import { openOutput, type VideoOutput } from "./video/output.ts";

const ADMIT_EVERY_MS = 100;

/** An input, and the key of its object. */
export type Source = Video & { key: string };

interface StreamOptions {
  pipeline: Pipeline;
  /** Where the output goes. */
  path: string;
  objects: ObjectStore;
  sources: [Source, ...Source[]];
  calls: StageCalls;
  pace: Pace;
  now(): number;
}

interface Streaming {
  /** From 0 to 1. */
  progress(): number;
  /** Resolves with the number of frames, once the output is whole. */
  written: Promise<number>;
}

export function streamVideo({ pipeline, path, objects, sources, calls, pace, now }: StreamOptions): Streaming {
  const [video] = sources;
  const { chunkFrames, rate } = video;
  const frames = Math.min(...sources.map((source) => source.frames));
  const output = openOutput(path, video);
  const appender = new Appender(output, objects);
  const order = new InOrder();
  const start = now();
  /** When each chunk so far entered the flow. */
  const enteredAt: number[] = [];
  let framesWritten = 0;

  function write(event: StreamEvent): void {
    pace.noteOutput(enteredAt[Math.floor(event.first / chunkFrames)] ?? 0, now() - start);
    framesWritten += framesIn(event);
    for (const part of event.parts) appender.add(part);
  }

  const flow = new Flow(pipeline, {
    runStage: (node, depth, events) => calls.run(node, depth, events, video),
    onOutput: (event) => order.accept(event).forEach(write),
  });

  function admitDueChunks(): void {
    for (let first = enteredAt.length * chunkFrames; first < frames; first += chunkFrames) {
      const videoMs = (1000 * first * rate[1]) / rate[0];
      if (now() - start < pace.dueAt(videoMs)) return;
      const chunk = enteredAt.length;
      const span = Math.min(chunkFrames, frames - first);
      enteredAt.push(now() - start);
      for (const [number, { key, seeks }] of sources.entries()) {
        flow.emit(`input_${number}`, { first, span, seek: seeks[chunk], parts: [{ key, skip: first, count: span }] });
      }
    }
    flow.endInputs();
  }

  async function complete(): Promise<number> {
    using _ = setInterval(admitDueChunks, ADMIT_EVERY_MS);
    admitDueChunks();
    await Promise.race([flow.ended, appender.failed]);
    await appender.drain();
    if (framesWritten === 0) {
      throw new FwError("BAD_REQUEST", "The pipeline kept no frame, so there is no video to write.");
    }
    await output.finish();
    return framesWritten;
  }

  return { progress: () => Math.min(1, flow.framesDone / frames), written: complete() };
}

/** Downloads segments and appends them, one at a time. After a failure it appends no more, which would leave a gap. */
class Appender {
  readonly #output: VideoOutput;
  readonly #objects: ObjectStore;
  readonly #oneAtATime = pLimit(1);
  readonly #failure = Promise.withResolvers<never>();
  #hasFailed = false;

  constructor(output: VideoOutput, objects: ObjectStore) {
    this.#output = output;
    this.#objects = objects;
  }

  /** Rejects at the first failure, and never resolves. */
  get failed(): Promise<never> {
    return this.#failure.promise;
  }

  add({ key, count }: Part): void {
    void this.#oneAtATime(async () => {
      if (this.#hasFailed) return;
      try {
        await this.#output.append(await download(this.#objects, key), count);
      } catch (error) {
        this.#hasFailed = true;
        this.#failure.reject(error);
      }
    });
  }

  /** Resolves when all that was added has been appended. */
  async drain(): Promise<void> {
    await this.#oneAtATime(() => {});
    if (this.#hasFailed) await this.failed;
  }
}
