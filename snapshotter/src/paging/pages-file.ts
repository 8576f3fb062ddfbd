import { open } from "node:fs/promises";
import { PAGE_BYTES } from "./working-set.ts";

const RUN_PAGES = 256;

/**
 * Writes REAP's compact copy of a working set, and returns its size. The file is a count and that many page numbers,
 * ascending, each a little-endian u32; zeros up to a page boundary; and then the pages.
 */
export async function writePagesFile(path: string, memoryPath: string, pages: Iterable<number>): Promise<number> {
  await using memory = await open(memoryPath);
  const { size } = await memory.stat();
  const numbers = Uint32Array.from(new Set(pages))
    .filter((page) => page * PAGE_BYTES < size)
    .sort();
  const index = new Uint32Array(Math.ceil((4 * (numbers.length + 1)) / PAGE_BYTES) * (PAGE_BYTES / 4));
  index[0] = numbers.length;
  index.set(numbers, 1);

  await using file = await open(path, "wx", 0o444);
  await file.writeFile(index);
  const buffer = Buffer.alloc(RUN_PAGES * PAGE_BYTES);
  for (let at = 0, run = 1; at < numbers.length; at += run) {
    const first = numbers[at] as number;
    for (run = 1; run < RUN_PAGES && numbers[at + run] === first + run; ) run++;
    await memory.read(buffer, 0, run * PAGE_BYTES, first * PAGE_BYTES);
    await file.writeFile(buffer.subarray(0, run * PAGE_BYTES));
  }
  return numbers.length * PAGE_BYTES;
}
