import { readdir, readFile, readlink, stat } from "node:fs/promises";
import { FwError, KIB, MIB, regularly } from "@fireworks/core";
import { kilobytes } from "@fireworks/native";
import type { VmmProcess } from "../guest/vmm-process.ts";
import { findKernel } from "./runsc.ts";

/** A function can take about 100 MB more in this time. */
const LOOK_MS = 100;
const BLOCK_BYTES = 512;

/**
 * Holds a sandbox to its memory where there are no control groups, by killing it once it is past. All of a guest's
 * pages and files are in one memory file of the kernel's, and the rest is the kernel's own heap.
 */
export class MemoryWatch implements AsyncDisposable {
  hasKilled = false;
  readonly #vmm: VmmProcess;
  readonly #limitBytes: number;
  readonly #undo = new AsyncDisposableStack();

  constructor(vmm: VmmProcess, limitMb: number) {
    this.#vmm = vmm;
    this.#limitBytes = limitMb * MIB;
  }

  /** Call it once the sandbox has started. */
  async begin(): Promise<void> {
    const kernel = await findKernel(this.#vmm.pid);
    const memoryFiles = await findMemoryFiles(kernel);
    const look = async (): Promise<void> => {
      let bytes = kilobytes(await readFile(`/proc/${kernel}/status`, "utf8"), "RssAnon") * KIB;
      for (const path of memoryFiles) bytes += (await stat(path)).blocks * BLOCK_BYTES;
      if (bytes <= this.#limitBytes) return;
      this.hasKilled = true;
      this.#vmm.kill();
    };
    // A look fails only when the kernel has ended, and that is reported as the sandbox's end.
    this.#undo.use(regularly(LOOK_MS, look, () => {}));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#undo.disposeAsync();
  }
}

async function findMemoryFiles(kernel: number): Promise<string[]> {
  const found: string[] = [];
  for (const descriptor of await readdir(`/proc/${kernel}/fd`)) {
    const path = `/proc/${kernel}/fd/${descriptor}`;
    // The kernel may have closed it since it was listed.
    const target = await readlink(path).catch(() => "");
    if (target.startsWith("/memfd:runsc-memory")) found.push(path);
  }
  if (found.length === 0) throw new FwError("VMM_BAD_REPLY", "gVisor has no memory file by which to limit it.");
  return found;
}
