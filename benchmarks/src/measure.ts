import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { memoryOfTree } from "@fireworks/native";

/** Long enough for the last VM to have gone, and for a spare and a network slot to have been replaced. */
const QUIET_MS = 700;

export const workloadPath = (name: string): string => join(import.meta.dirname, "../workloads", name);

export const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

export const geometricMean = (values: number[]): number => Math.exp(sum(values.map(Math.log)) / values.length);

export function median(values: number[]): number {
  const sorted = values.toSorted((one, other) => one - other);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? Number.NaN) + (sorted[Math.ceil(middle)] ?? Number.NaN)) / 2;
}

/** The 99th percentile is by nearest rank, so of fewer than 100 runs it is the slowest. */
export function spread(values: number[]): { median: number; p99: number; runs: number } {
  const p99 = values.toSorted((one, other) => one - other)[Math.ceil(0.99 * values.length) - 1] ?? Number.NaN;
  return { median: median(values), p99, runs: values.length };
}

/** Keeps what ran before from competing with what comes next. */
export const quiet = (): Promise<void> => sleep(QUIET_MS);

export async function timed<Value>(work: () => Promise<Value>): Promise<{ value: Value; ms: number }> {
  const started = performance.now();
  const value = await work();
  return { value, ms: performance.now() - started };
}

/** Proportional set size, of all a sandbox's processes: each page counts as one over the number that map it. */
export async function pssMb(pid: number): Promise<number> {
  return (await memoryOfTree(pid)).proportionalMb;
}

export const meanPssMb = async (vms: { pid: number }[]): Promise<number> =>
  sum(await Promise.all(vms.map(({ pid }) => pssMb(pid)))) / vms.length;
