import { closeSync, openSync } from "node:fs";
import { chmod, mkdir, mkdtemp, open, rename, rm, stat, statfs } from "node:fs/promises";
import { join } from "node:path";
import { run } from "./run.ts";

/** As statfs names it. */
const TMPFS = 0x01021994;

export function removeTree(path: string): Promise<void> {
  return rm(path, { recursive: true, force: true, maxRetries: 3 });
}

/** A new folder under `parent` that goes when `stack` unwinds. */
export async function temporaryFolder(stack: AsyncDisposableStack, parent: string, prefix = "tmp-"): Promise<string> {
  await mkdir(parent, { recursive: true, mode: 0o700 });
  return stack.adopt(await mkdtemp(join(parent, prefix)), removeTree);
}

/** The disk space that a folder takes, holes not counted. */
export async function allocatedBytes(folder: string): Promise<number> {
  return Number.parseInt(await run("du", ["--summarize", "--block-size=1", "--", folder]), 10);
}

/** Creates the file, or pads it, with a hole. */
export async function extendSparse(path: string, bytes: number): Promise<void> {
  await using file = await open(path, "a");
  await file.truncate(bytes);
}

/** Copies, leaving holes where the source has zeros. */
export async function copySparse(source: string, target: string): Promise<void> {
  await run("cp", ["--sparse=always", "--", source, target]);
}

/** Turns the file's pages of zeros into holes. Where the filesystem cannot, the file only takes more space. */
async function digHoles(path: string): Promise<void> {
  await run("fallocate", ["--dig-holes", "--", path]).catch(() => {});
}

/** Takes the space for the file's first `bytes` now, and creates it if need be. */
export async function allocate(path: string, bytes: number): Promise<void> {
  await run("fallocate", ["--length", String(bytes), "--", path]);
}

/**
 * For a file that will be mapped. On a disk its zeros need no space. On a tmpfs a hole takes a page when it is read, and
 * if there is none the reader is killed, so there the file gets all of its space now.
 */
export async function readyForMapping(path: string): Promise<void> {
  if ((await statfs(path)).type === TMPFS) await allocate(path, (await stat(path)).size);
  else await digHoles(path);
}

export function isCrossDevice(error: unknown): boolean {
  return (error as NodeJS.ErrnoException).code === "EXDEV";
}

export async function moveSparse(source: string, target: string): Promise<void> {
  try {
    await rename(source, target);
  } catch (error) {
    if (!isCrossDevice(error)) throw error;
    await copySparse(source, target);
  }
}

/** gVisor can map a file only if its tail is in a block of its own, and opens none that has extended attributes. */
export const DRIVE_FORMAT = ["-E", "noinline_data", "-x", "-1"];

/** Packs a folder as a read-only drive that a VMM can read whichever user it runs as. */
export async function packDrive(folder: string, drive: string, ownerId: number): Promise<void> {
  const owner = [`--force-uid=${ownerId}`, `--force-gid=${ownerId}`];
  await run("mkfs.erofs", ["--quiet", ...DRIVE_FORMAT, ...owner, drive, folder], { timeoutMs: 600_000 });
  await chmod(drive, 0o444);
}

/** Socket addresses hold 107 bytes. This names the folder briefly, however deep it is. */
export function shortFolderPath(stack: AsyncDisposableStack, folder: string): string {
  return `/proc/self/fd/${stack.adopt(openSync(folder, "r"), closeSync)}`;
}
