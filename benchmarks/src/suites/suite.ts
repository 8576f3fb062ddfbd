import type { Settings } from "@fireworks/core";
import type { Section } from "../report/section.ts";

export interface BenchOptions {
  settings: Settings;
  rounds: number;
  /** The most clones at once. */
  clones: number;
  /** The sizes of the simulated clusters. */
  invokers: number[];
  /** The names of the applications to measure, if not all. */
  apps?: string[] | undefined;
  openwhisk?: string | undefined;
  say(line: string): void;
}

/** What it registers with `stack` is released before the next suite. */
export type Suite = (stack: AsyncDisposableStack, options: BenchOptions) => Promise<Section[]>;
