import { z } from "zod";
import type { BuildStage } from "./function-version.ts";

export const ProgressEvent = z.discriminatedUnion("type", [
  /** A stage began or, with `ms`, ended. */
  z.object({ type: z.literal("progress"), stage: z.string(), ms: z.number().optional() }),
  /** What the tools of a build have printed. */
  z.object({ type: z.literal("output"), lines: z.array(z.string()) }),
]);
export type ProgressEvent = z.infer<typeof ProgressEvent>;

export type Progress = (event: ProgressEvent) => void;

/** Times the stages of building a version and taking its snapshot, and reports them as they go. */
export class BuildStages {
  readonly done: BuildStage[] = [];
  readonly #signal: AbortSignal;
  readonly #progress: Progress | undefined;

  /** Once `signal` has fired, no further stage begins. */
  constructor(signal: AbortSignal, progress?: Progress) {
    this.#signal = signal;
    this.#progress = progress;
  }

  async run<T>(name: string, work: () => Promise<T>): Promise<T> {
    this.#signal.throwIfAborted();
    this.note(name);
    const started = performance.now();
    const result = await work();
    this.note(name, Math.round(performance.now() - started));
    return result;
  }

  /** For a stage that is timed elsewhere. It has begun or, with `ms`, ended. */
  note(name: string, ms?: number): void {
    if (ms !== undefined) this.done.push({ name, ms });
    this.#progress?.({ type: "progress", stage: name, ms });
  }

  print(lines: string[]): void {
    this.#progress?.({ type: "output", lines });
  }
}
