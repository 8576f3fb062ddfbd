import type { BuildStage } from "@fireworks/core";
import type { TemplateRequest } from "./templates.ts";

/** Times the stages of a build, and reports them as they go. */
export class Stages {
  readonly done: BuildStage[] = [];
  readonly #request: Pick<TemplateRequest, "progress" | "signal">;

  constructor(request: Pick<TemplateRequest, "progress" | "signal">) {
    this.#request = request;
  }

  async run<T>(name: string, work: () => Promise<T>): Promise<T> {
    this.#request.signal.throwIfAborted();
    this.#request.progress(name);
    const started = performance.now();
    const result = await work();
    const ms = Math.round(performance.now() - started);
    this.done.push({ name, ms });
    this.#request.progress(name, ms);
    return result;
  }
}
