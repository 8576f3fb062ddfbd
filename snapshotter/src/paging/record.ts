import { open, stat } from "node:fs/promises";
import { join } from "node:path";
import type { RestoreMode } from "@fireworks/core";
import { evictFromPageCache } from "@fireworks/native";
import { type Checkpoint, type GuestSupport, SNAPSHOT_FILES } from "@fireworks/sandbox";
import { mappedPages } from "./mapped-pages.ts";
import { writePagesFile } from "./pages-file.ts";
import { Prefetcher } from "./prefetcher.ts";
import { bytesOf, PAGE_BYTES, type WorkingSet, WorkingSetRecorder } from "./working-set.ts";

const LOOK_MS = 10;
/** Looking at a large guest takes a while, and must leave most of the event loop to calls. */
const PAUSE_FACTOR = 4;

export interface Recording {
  /** Empty unless the snapshot is to be prefetched. */
  groups: WorkingSet;
  bytes: number;
}

/** Restores a clone of the snapshot that is thrown away, and runs the samples in it. The caller disposes it. */
export type Exercise = (userfault?: Checkpoint["userfault"]) => Promise<AsyncDisposable & { pid: number }>;

/** Finds the pages that a clone needs, in the way that its kind of restore will use. */
export async function recordWorkingSet(
  { addon, paging }: Pick<GuestSupport, "addon" | "paging">,
  mode: Exclude<RestoreMode, "lazy">,
  folder: string,
  exercise: Exercise,
): Promise<Recording> {
  const memoryPath = join(folder, SNAPSHOT_FILES.memory);
  if (paging.memory === "copied") {
    // Every restore reads all of it. Reading ahead lets the disk work while the sandbox is still starting.
    const groups = [[0, Math.ceil((await stat(memoryPath)).size / PAGE_BYTES)]];
    return { groups, bytes: bytesOf(groups) };
  }
  if (mode === "reap") {
    const chunks: Buffer[] = [];
    await (await exercise({ onFaults: (chunk) => chunks.push(chunk) }))[Symbol.asyncDispose]();
    const faults = Buffer.concat(chunks);
    const pages = Array.from({ length: faults.length >> 2 }, (_, index) => faults.readUInt32LE(4 * index));
    return { groups: [], bytes: await writePagesFile(join(folder, SNAPSHOT_FILES.pages), memoryPath, pages) };
  }

  await evictFromPageCache(addon, memoryPath);
  await using file = await open(memoryPath);
  const { size, ino } = await file.stat();
  const recorder = new WorkingSetRecorder(Math.ceil(size / PAGE_BYTES));
  const look = (): void => recorder.note(addon.cachedPages(file.fd));
  const keepWhatItMaps = async ({ pid }: { pid: number }): Promise<void> => {
    const isMapped = await mappedPages(pid, ino);
    if (isMapped) recorder.keepOnly(isMapped);
  };
  const began = performance.now();
  look();
  {
    using _ = setInterval(look, Math.max(LOOK_MS, PAUSE_FACTOR * (performance.now() - began)));
    await using vm = await exercise();
    look();
    await keepWhatItMaps(vm);
  }
  if (paging.faultsInHugePages) {
    // That clone mapped most of the file. Prefetched pages are small, so the next one maps little more than it uses.
    await evictFromPageCache(addon, memoryPath);
    await new Prefetcher(addon, memoryPath, recorder.finish()).run();
    await using vm = await exercise();
    await keepWhatItMaps(vm);
  }
  const groups = recorder.finish();
  return { groups, bytes: bytesOf(groups) };
}
