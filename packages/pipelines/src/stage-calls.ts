import { randomBytes } from "node:crypto";
import { FwError } from "@fireworks/core";
import { z } from "zod";
import type { Batch } from "./batchers.ts";
import { type Part, StreamEvent } from "./events.ts";
import { exists, type ObjectStore } from "./objects/store.ts";
import type { ResumeLog } from "./resume-log.ts";
import { BUILT_IN_FUNCTION, type PipelineNode } from "./spec.ts";
import type { Workers } from "./workers.ts";

export const Video = z.object({
  frames: z.int(),
  /** Frames a second, as a fraction. */
  rate: z.tuple([z.int().positive(), z.int().positive()]),
  width: z.int(),
  height: z.int(),
  hasAudio: z.boolean(),
  /** For each chunk, the second to seek to for the frames that lead into it. */
  seeks: z.array(z.number()),
  chunkFrames: z.int().positive(),
});
export type Video = z.infer<typeof Video>;

const StageResult = z.looseObject({
  /** So many frames were written to the output. Without it, the input flows on. */
  frames: z.int().min(0).optional(),
  skip: z.int().min(0).default(0),
  keep: z.boolean().default(true),
  /** From the task's first frame. */
  cuts: z.array(z.int().min(0)).optional(),
});

export interface StageCallsOptions {
  runId: string;
  objects: ObjectStore;
  resumeLog: ResumeLog;
  workers: Workers;
  invoke(functionName: string, parameters: object): Promise<unknown>;
}

/** Turns a stage's work into calls of its function, unless the resume log shows it done. */
export class StageCalls {
  readonly #options: StageCallsOptions;

  constructor(options: StageCallsOptions) {
    this.#options = options;
  }

  async probe(key: string, chunk: { seconds: number } | { frames: number }): Promise<Video> {
    const { objects, resumeLog, workers, invoke } = this.#options;
    const known = Video.safeParse(resumeLog.resultOf(key));
    if (known.success) return known.data;
    const attempt = async (): Promise<Video> => {
      const url = await objects.url("GET", key, "guest");
      return Video.parse(await invoke(BUILT_IN_FUNCTION, { stage: "probe", url, ...chunk }));
    };
    const result = await workers.run({ node: "probe", first: 0, depth: 0, attempt });
    resumeLog.note({ id: key, result });
    return result;
  }

  async run(node: PipelineNode, depth: number, events: Batch, video: Video): Promise<StreamEvent> {
    const { objects, resumeLog, workers } = this.#options;
    const { first, span, cuts } = events[0] as StreamEvent;
    if (events.some(({ parts }) => parts.length === 0)) return { first, span, parts: [], cuts };
    const id = `${node.name} ${first} ${span}`;
    const known = StreamEvent.safeParse(resumeLog.resultOf(id)).data;
    if (known) {
      const arePresent = await Promise.all(known.parts.map(({ key }) => exists(objects, key)));
      if (arePresent.every(Boolean)) return known;
    }

    const result = await workers
      .run({ node: node.name, first, depth, attempt: () => this.#attempt(node, events, video) })
      .catch((thrown) => {
        const { code, message, remedy } = FwError.from(thrown);
        throw new FwError(code, `${node.name} failed on frames ${first} to ${first + span - 1}: ${message}`, {
          remedy,
        });
      });
    resumeLog.note({ id, result });
    return result;
  }

  async #attempt(node: PipelineNode, events: Batch, { rate, width, height }: Video): Promise<StreamEvent> {
    const { runId, objects, resumeLog, invoke } = this.#options;
    const { first, span, seek, cuts: earlierCuts, parts: given } = events[0] as StreamEvent;
    // Each attempt has an object of its own, so that a late one cannot write over what is being read.
    const key = `${runId}/${node.name}-${first}-${randomBytes(4).toString("hex")}`;
    resumeLog.note({ object: key });
    const located = ({ parts }: StreamEvent) =>
      Promise.all(
        parts.map(async ({ key: from, ...frames }) => ({ url: await objects.url("GET", from, "guest"), ...frames })),
      );
    const inputs = Object.fromEntries(
      await Promise.all(events.map(async (event, input) => [node.ports.inputs[input], await located(event)])),
    );
    const task = {
      stage: node.stage ?? node.name,
      config: node.config,
      first,
      seek,
      video: { rate, width, height },
      inputs,
    };

    const output = await objects.url("PUT", key, "guest");
    const parsed = StageResult.safeParse(await invoke(node.functionName, { ...task, output }));
    if (!parsed.success) {
      throw new FwError("FUNCTION_FAILED", `Its result is not a stage's: ${z.prettifyError(parsed.error)}`);
    }
    const { frames, skip, keep, cuts } = parsed.data;
    if (frames !== undefined && frames > span) {
      throw new FwError("FUNCTION_FAILED", `It gave ${frames} frames for ${span}.`);
    }
    let parts: Part[];
    if (!keep || frames === 0) parts = [];
    else if (frames === undefined) parts = given;
    else parts = [{ key, skip, count: frames }];
    return { first, span, parts, cuts: cuts?.map((cut) => first + cut) ?? earlierCuts };
  }
}
