import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

/** Long enough for the last VM to have gone and the pool of network slots to have refilled. */
const QUIET_MS = 1000;

export interface Spread {
  median: number;
  min: number;
  max: number;
  samples: number;
}

export const workload = (name: string): string => join(import.meta.dirname, "../workloads", name);

export function spread(values: number[]): Spread {
  const sorted = values.toSorted((one, other) => one - other);
  const at = (index: number): number => sorted[index] ?? Number.NaN;
  const middle = (sorted.length - 1) / 2;
  const median = (at(Math.floor(middle)) + at(Math.ceil(middle))) / 2;
  return { median, min: at(0), max: at(sorted.length - 1), samples: sorted.length };
}

/** Times one piece of work, after a pause that keeps the one before from competing with it. */
export async function timed<Value>(work: () => Promise<Value>): Promise<{ value: Value; ms: number }> {
  await sleep(QUIET_MS);
  const started = performance.now();
  const value = await work();
  return { value, ms: performance.now() - started };
}

/** Proportional set size: each page counts as one over the number of processes that map it. */
export async function pssMb(pid: number): Promise<number> {
  const [, kilobytes] = /^Pss:\s+(\d+)/m.exec(await readFile(`/proc/${pid}/smaps_rollup`, "utf8")) ?? [];
  return Number(kilobytes) / 1024;
}
