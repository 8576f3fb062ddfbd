import { open, readFile } from "node:fs/promises";
import { PAGE_BYTES } from "./working-set.ts";

const ENTRY_BYTES = 8;
const PRESENT = 0x80;

/** Tells, by its place in a file, whether a process has a page mapped. Undefined if the process may not be looked at. */
export async function mappedPages(pid: number, inode: number): Promise<((page: number) => boolean) | undefined> {
  await using pagemap = await open(`/proc/${pid}/pagemap`).catch(() => undefined);
  if (!pagemap) return undefined;
  const mapped = new Set<number>();
  const maps = await readFile(`/proc/${pid}/maps`, "utf8");
  for (const match of maps.matchAll(new RegExp(`^(\\w+)-(\\w+) \\S+ (\\w+) \\S+ ${inode} `, "gm"))) {
    const [first = 0, end = 0, offset = 0] = match.slice(1).map((hex) => Number.parseInt(hex, 16) / PAGE_BYTES);
    const entries = Buffer.alloc((end - first) * ENTRY_BYTES);
    await pagemap.read(entries, 0, entries.length, first * ENTRY_BYTES);
    for (let page = 0; page < end - first; page++) {
      if (entries.readUInt8((page + 1) * ENTRY_BYTES - 1) & PRESENT) mapped.add(offset + page);
    }
  }
  return mapped.size > 0 ? (page) => mapped.has(page) : undefined;
}
