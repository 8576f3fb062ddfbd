import { readFile } from "node:fs/promises";
import type { HostState } from "@fireworks/core";

/** Reading a process's map takes the kernel a while, so a large host is estimated from a few. */
const SAMPLED = 8;

/** What these processes hold with each shared page counted once, and what they would hold if they shared none. */
export async function residentMemory(pids: number[]): Promise<NonNullable<HostState["residentMb"]>> {
  const step = Math.max(1, pids.length / SAMPLED);
  const sampled = Array.from({ length: Math.min(pids.length, SAMPLED) }, (_, index) => pids[Math.floor(index * step)]);
  const maps: string[] = [];
  for (const pid of sampled) maps.push(await readFile(`/proc/${pid}/smaps_rollup`, "utf8").catch(() => ""));
  const total = (field: string): number => {
    const kilobytes = maps.map((text) => Number(new RegExp(`^${field}:\\s+(\\d+)`, "m").exec(text)?.[1] ?? 0));
    return Math.round((kilobytes.reduce((sum, value) => sum + value, 0) * step) / 1024);
  };
  return { resident: total("Pss"), unshared: total("Rss") };
}
