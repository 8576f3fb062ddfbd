import { type Stats, statSync } from "node:fs";
import { open, readdir, readFile, stat, statfs, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import { FwError, MIB } from "@fireworks/core";
import { type Addon, folderChecksum } from "@fireworks/native";
import { z } from "zod";
import { PAGE_BYTES } from "./paging/working-set.ts";

const MANIFEST = "manifest.json";
const FORMAT = 2;
const RESERVED_BYTES = 128 * MIB;

const FileRecord = z.object({ bytes: z.int(), checkedBytes: z.int(), crc32: z.int() });

const Manifest = z.object({
  format: z.literal(FORMAT),
  /** What shaped the snapshot, by name. */
  fingerprint: z.record(z.string(), z.string()),
  files: z.record(z.string(), FileRecord),
  details: z.unknown(),
});

type Fingerprint = z.infer<typeof Manifest>["fingerprint"];
type HoleFinder = Pick<Addon, "dataPages">;
type FileRecords = z.infer<typeof Manifest>["files"];

/** Describes the folder's files that `known` lacks. `usedBytes` says, for a padded file, how much of it counts. */
export async function describeFiles(
  addon: HoleFinder,
  folder: string,
  usedBytes: Record<string, number> = {},
  known: FileRecords = {},
): Promise<FileRecords> {
  const files = { ...known };
  for (const name of await readdir(folder)) {
    const size = sizeOf(await stat(join(folder, name)));
    const checkedBytes = usedBytes[name] ?? size;
    files[name] ??= { bytes: size, checkedBytes, crc32: await checksum(addon, join(folder, name), checkedBytes) };
  }
  return files;
}

/** Records what the folder holds, which makes it a snapshot. The checksums also find what a power cut has lost. */
export async function sealSnapshot(
  addon: HoleFinder,
  folder: string,
  fingerprint: Fingerprint,
  details: unknown,
  known?: FileRecords,
): Promise<void> {
  const files = await describeFiles(addon, folder, {}, known);
  await writeFile(join(folder, MANIFEST), JSON.stringify({ format: FORMAT, fingerprint, files, details }));
}

/** Returns a snapshot's details if it is whole and fits this host, and else why it must be rebuilt. */
export async function checkSnapshot<Details>(
  addon: HoleFinder,
  folder: string,
  fingerprint: Fingerprint,
  schema: z.ZodType<Details>,
): Promise<{ details: Details } | { fault: string }> {
  let manifest: z.infer<typeof Manifest> & { details: Details };
  try {
    manifest = Manifest.extend({ details: schema }).parse(JSON.parse(await readFile(join(folder, MANIFEST), "utf8")));
  } catch {
    return { fault: "its manifest is missing, damaged or of another format" };
  }
  for (const name of new Set([...Object.keys(fingerprint), ...Object.keys(manifest.fingerprint)])) {
    const then = manifest.fingerprint[name];
    const now = fingerprint[name];
    if (then !== now) return { fault: `its ${name} was ${then ?? "not set"}, and is now ${now ?? "not set"}` };
  }
  for (const [name, record] of Object.entries(manifest.files)) {
    const path = join(folder, name);
    const found = statSync(path, { throwIfNoEntry: false });
    if (!found) return { fault: `its file "${name}" is missing` };
    const isWhole =
      sizeOf(found) === record.bytes && (await checksum(addon, path, record.checkedBytes)) === record.crc32;
    if (!isWhole) return { fault: `its file "${name}" is damaged` };
  }
  return { details: manifest.details };
}

/** A VMM that meets a full disk only dies of a signal, and the store needs what is left for its records. */
export async function requireRoom(folder: string, bytes: number): Promise<void> {
  const { bavail, bsize } = await statfs(folder);
  if (bavail * bsize >= bytes + RESERVED_BYTES) return;
  const free = Math.round((bavail * bsize) / MIB);
  const needed = Math.round((bytes + RESERVED_BYTES) / MIB);
  throw new FwError("DISK_FULL", `The host's disk is full: ${free} MB are free, and a snapshot needs ${needed} MB.`);
}

/** A folder's own size is the filesystem's affair, and changes when it is copied. */
const sizeOf = (found: Stats): number => (found.isDirectory() ? 0 : found.size);

/** Sums a file, or the names, modes and contents of all that is in a folder. */
async function checksum(addon: HoleFinder, path: string, bytes: number): Promise<number> {
  return (await stat(path)).isDirectory() ? folderChecksum(path) : fileChecksum(addon, path, bytes);
}

/**
 * Sums each chunk that is not all zeros, with its place. So a hole counts the same as written zeros, and need not be
 * read, which would fill the page cache and, for a large scratch drive, hold up the event loop for seconds.
 */
async function fileChecksum(addon: HoleFinder, path: string, bytes: number): Promise<number> {
  await using file = await open(path);
  const hasData = addon.dataPages(file.fd);
  const buffer = Buffer.allocUnsafe(MIB);
  const zeros = Buffer.alloc(MIB);
  let sum = 0;
  for (let at = 0; at < bytes; at += MIB) {
    if (!hasData.subarray(at / PAGE_BYTES, (at + MIB) / PAGE_BYTES).includes(1)) continue;
    const chunk = buffer.subarray(0, Math.min(MIB, bytes - at));
    await file.read(chunk, 0, chunk.length, at);
    if (!chunk.equals(zeros.subarray(0, chunk.length))) sum = crc32(chunk, crc32(String(at), sum));
  }
  return sum;
}
