import type { BuildStage } from "./function-version.ts";

/** Told when a stage begins and, with its time, when it ends. */
export type Progress = (stage: string, ms?: number) => void;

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
    this.#progress?.(name);
    const started = performance.now();
    const result = await work();
    const ms = Math.round(performance.now() - started);
    this.done.push({ name, ms });
    this.#progress?.(name, ms);
    return result;
  }
}
