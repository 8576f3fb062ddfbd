import type { HostState } from "@fireworks/core";
import { memoryOfTree } from "@fireworks/native";

/** Reading a process's map takes the kernel a while, so a large host is estimated from a few. */
const SAMPLED = 8;

/** What these clones hold with each shared page counted once, and what they would hold if they shared none. */
export async function residentMemory(pids: number[]): Promise<NonNullable<HostState["residentMb"]>> {
  const step = Math.max(1, pids.length / SAMPLED);
  let resident = 0;
  let unshared = 0;
  for (let index = 0; index < Math.min(pids.length, SAMPLED); index++) {
    const { proportionalMb, unsharedMb } = await memoryOfTree(pids[Math.floor(index * step)] as number);
    resident += proportionalMb * step;
    unshared += unsharedMb * step;
  }
  return { resident: Math.round(resident), unshared: Math.round(unshared) };
}
