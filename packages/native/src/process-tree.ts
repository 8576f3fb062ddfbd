import { readdir, readFile } from "node:fs/promises";

/** A process may end while it is being looked at. It then has no children, and holds no memory. */
const readIfAlive = (path: string): Promise<string> => readFile(path, "utf8").catch(() => "");

/** The process and all its descendants, parents first. */
export async function processTree(pid: number): Promise<number[]> {
  const tree = [pid];
  for (const parent of tree) {
    // A child is listed under the thread that started it. A process that has just ended has no threads to list.
    const threads = await readdir(`/proc/${parent}/task`).catch(() => []);
    for (const thread of threads) {
      const children = await readIfAlive(`/proc/${parent}/task/${thread}/children`);
      tree.push(...children.split(" ").filter(Boolean).map(Number));
    }
  }
  return tree;
}

export interface TreeMemory {
  /** Each page counts as one over the number of processes that map it: PSS. */
  proportionalMb: number;
  /** What the tree would hold if it shared no page with another. */
  unsharedMb: number;
}

/**
 * gVisor runs a guest's threads in stubs that share an address space, though Linux lists them as processes. Each
 * reports all of that space's memory as its own. No two spaces map the same part of the stubs' own file.
 */
async function oneForEachAddressSpace(pids: number[]): Promise<number[]> {
  const bySpace = new Map<string | number, number>();
  for (const pid of pids) {
    const regions = await readIfAlive(`/proc/${pid}/maps`);
    const ofStubsFile = regions.match(/^.*memfd:systrap-memory.*$/gm)?.join();
    bySpace.set(ofStubsFile ?? pid, pid);
  }
  return [...bySpace.values()];
}

/** The memory of a process and all its descendants. */
export async function memoryOfTree(pid: number): Promise<TreeMemory> {
  let proportionalKb = 0;
  let sharedMemoryKb = 0;
  let anonymousKb = 0;
  const fileKbByProgram = new Map<string, number>();
  for (const member of await oneForEachAddressSpace(await processTree(pid))) {
    const summary = await readIfAlive(`/proc/${member}/smaps_rollup`);
    const status = await readIfAlive(`/proc/${member}/status`);
    proportionalKb += kilobytes(summary, "Pss");
    sharedMemoryKb += kilobytes(summary, "Pss_Shmem");
    anonymousKb += kilobytes(status, "RssAnon");
    // The members that run one program map mostly the same files, so the largest stands for them all. gVisor runs the
    // guest's programs in stubs that have its own name and none of its files. Unlike it, each has a single thread.
    const name = status.split("\n", 1)[0];
    const program = /^Threads:\s+1$/m.test(status) ? `${name}, a stub` : `${name}`;
    fileKbByProgram.set(program, Math.max(fileKbByProgram.get(program) ?? 0, kilobytes(status, "RssFile")));
  }
  const fileKb = fileKbByProgram.values().reduce((total, kb) => total + kb, 0);
  const unsharedKb = Math.max(proportionalKb, sharedMemoryKb + anonymousKb + fileKb);
  return { proportionalMb: proportionalKb / 1024, unsharedMb: unsharedKb / 1024 };
}

/** A field of a file under /proc, or 0. */
export function kilobytes(text: string, field: string): number {
  return Number(new RegExp(`^${field}:\\s+(\\d+)`, "m").exec(text)?.[1] ?? 0);
}
