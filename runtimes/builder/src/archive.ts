import { isUtf8 } from "node:buffer";
import { createWriteStream } from "node:fs";
import { mkdir, realpath, rm, symlink } from "node:fs/promises";
import { dirname, join, sep } from "node:path";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { promisify } from "node:util";
import { FwError, KIB, LIMITS, MIB } from "@fireworks/core";
import yauzl, { type Entry, type ZipFile } from "yauzl";

const FILE_TYPE_BITS = 0o170000;
const SYMBOLIC_LINK = 0o120000;
const MAX_LINK_BYTES = 4 * KIB;
const UTF8_NAME = 0x800;

/** Unpacks a zip so that nothing lands, or leads, outside `folder`. */
export async function unzip(archive: Buffer, folder: string, maxBytes: number): Promise<void> {
  try {
    await unpackEntries(archive, folder, maxBytes);
  } catch (cause) {
    const { code, message } = cause as NodeJS.ErrnoException;
    if (cause instanceof FwError || code === "ENOSPC") throw cause;
    throw new FwError("BAD_ARCHIVE", `The zip cannot be unpacked: ${message.replaceAll(folder + sep, "")}`, { cause });
  }
}

async function unpackEntries(archive: Buffer, folder: string, maxBytes: number): Promise<void> {
  // Names are decoded here, because yauzl would refuse those that unzip repairs.
  const options = { lazyEntries: true, decodeStrings: false };
  const zip = await promisify<Buffer, yauzl.Options, ZipFile>(yauzl.fromBuffer)(archive, options);
  const open = promisify<Entry, NodeJS.ReadableStream>(zip.openReadStream.bind(zip));
  const links = new Map<string, string>();

  for (const entry of await listEntries(zip, maxBytes)) {
    const name = nameOf(entry);
    const parts = name.split("/").filter((part) => !["", ".", ".."].includes(part));
    if (parts.length === 0 || parts[0] === "__MACOSX") continue;
    const path = join(folder, ...parts);
    const mode = entry.externalFileAttributes >>> 16;
    await mkdir(name.endsWith("/") ? path : dirname(path), { recursive: true });
    if (name.endsWith("/")) continue;
    if ((mode & FILE_TYPE_BITS) !== SYMBOLIC_LINK) {
      await pipeline(await open(entry), createWriteStream(path, { mode: mode & 0o111 ? 0o755 : 0o644 }));
    } else if (entry.uncompressedSize <= MAX_LINK_BYTES) {
      links.set(path, await text(await open(entry)));
    }
  }
  await addLinks(links, folder);
}

/** yauzl holds each entry to its stated size, so the sum is known before a byte is written. */
function listEntries(zip: ZipFile, maxBytes: number): Promise<Entry[]> {
  return new Promise((resolve, reject) => {
    if (zip.entryCount > LIMITS.archiveEntries) {
      throw new FwError("TOO_LARGE", `The zip has more than ${LIMITS.archiveEntries} entries.`);
    }
    const entries: Entry[] = [];
    let bytes = 0;
    zip.on("error", reject).on("end", () => resolve(entries));
    zip.on("entry", (entry: Entry) => {
      entries.push(entry);
      bytes += entry.uncompressedSize;
      if (bytes <= maxBytes) zip.readEntry();
      else reject(new FwError("TOO_LARGE", `The zip unpacks to more than ${maxBytes / MIB} MB.`));
    });
    zip.readEntry();
  });
}

/** Many zip programs write UTF-8 without saying so, and some write Windows separators. */
function nameOf(entry: Entry): string {
  const raw = entry.fileName as unknown as Buffer;
  const flags = entry.generalPurposeBitFlag | (isUtf8(raw) ? UTF8_NAME : 0);
  return yauzl.getFileNameLowLevel(flags, raw, entry.extraFields, false);
}

/** Links come last, so nothing is written through one. Those that lead nowhere, or out of the folder, are dropped. */
async function addLinks(links: Map<string, string>, folder: string): Promise<void> {
  for (const [path, target] of links) await symlink(target, path);
  const inside = (await realpath(folder)) + sep;
  for (const path of links.keys()) {
    // A link that dangles or loops has no real path, and is dropped like one that leads outside.
    const end = await realpath(path).catch(() => "");
    if (!(end + sep).startsWith(inside)) await rm(path);
  }
}
