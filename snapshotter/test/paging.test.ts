import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test, vi } from "vitest";
import { folderWith } from "../../test/support/folder.ts";
import { writePagesFile } from "../src/paging/pages-file.ts";
import { Prefetcher } from "../src/paging/prefetcher.ts";
import { PAGE_BYTES, WorkingSetRecorder } from "../src/paging/working-set.ts";
import { TemplateFolders } from "../src/template-folders.ts";

const PAGES = 8192;
const flags = (isSet) => Uint8Array.from({ length: PAGES }, (_, page) => Number(isSet(page)));
const pagesOf = (groups) =>
  groups.flat().flatMap((first, at, all) => (at % 2 ? [] : Array.from({ length: all[at + 1] }, (_, i) => first + i)));

test("groups follow the order of use, near regions merge, and what was never mapped is left out", () => {
  const recorder = new WorkingSetRecorder(PAGES);
  const early = (page) => page >= 4000 && page < 5024;
  recorder.note(flags(early));
  recorder.note(flags((page) => early(page) || [10, 43, 77, 3999, 5024, 7000].includes(page)));
  recorder.keepOnly((page) => page !== 7000);
  expect(recorder.finish()).toEqual([
    [4000, 1024],
    [10, 34, 77, 1, 3999, 1, 5024, 1],
  ]);
});

test("every page that was seen is read, and none twice", async () => {
  const look = fc.array(fc.tuple(fc.nat(PAGES - 1), fc.nat(600)), { maxLength: 8 });
  const holds = (looks) => {
    const recorder = new WorkingSetRecorder(PAGES);
    const seen = new Uint8Array(PAGES);
    for (const runs of looks) {
      for (const [first, count] of runs) seen.fill(1, first, first + count);
      recorder.note(seen);
    }
    const read = pagesOf(recorder.finish());
    const distinct = new Set(read);
    return distinct.size === read.length && seen.every((flag, page) => !flag || distinct.has(page));
  };
  await fc.assert(fc.property(fc.array(look, { maxLength: 6 }), holds), { seed: 7, numRuns: 50 });
});

test("a burst of restores prefetches once, group by group", async () => {
  const readAhead = vi.fn(async () => {});
  const prefetcher = new Prefetcher({ readAhead }, import.meta.filename, [
    [9, 1],
    [2, 3],
  ]);
  await Promise.all([prefetcher.run(), prefetcher.run(), prefetcher.run()]);
  expect(readAhead.mock.calls.map(([, regions]) => [...regions])).toEqual([
    [9, 1],
    [2, 3],
  ]);
});

test("a pages file holds each faulted page once, in order", async () => {
  const folder = folderWith();
  const page = (value) => Buffer.alloc(PAGE_BYTES, value);
  await writeFile(join(folder, "memory"), Buffer.concat([0, 1, 2, 3, 4].map(page)));
  expect(await writePagesFile(join(folder, "pages"), join(folder, "memory"), [4, 1, 2, 4, 99])).toBe(3 * PAGE_BYTES);
  const file = await readFile(join(folder, "pages"));
  expect([0, 4, 8, 12].map((at) => file.readUInt32LE(at))).toEqual([3, 1, 2, 4]);
  expect(file.subarray(PAGE_BYTES).equals(Buffer.concat([1, 2, 4].map(page)))).toBe(true);
});

async function openFolders(quotaBytes, home = folderWith()) {
  const folders = await TemplateFolders.open({ home }, "snapshots", quotaBytes);
  const add = async (id, bytes, namespace = "guest") => {
    await mkdir(join(home, id));
    await writeFile(join(home, id, "memory"), Buffer.alloc(bytes, 1), { flush: true });
    await folders.adopt({ id, namespace }, join(home, id));
    return (await readdir(join(home, "snapshots"))).map((name) => name.split(".")[0]);
  };
  return { home, folders, add };
}

test("past the quota the snapshot that was used longest ago goes, and a newcomer always stays", async () => {
  const { folders, add } = await openFolders(250_000);
  await add("a", 100_000);
  expect(folders.hasRoom).toBe(true);
  await add("b", 100_000);
  expect(folders.hasRoom).toBe(false);
  folders.noteUse("a");
  expect(await add("c", 100_000)).toEqual(["a", "c"]);
  expect(await add("d", 400_000)).toEqual(["d"]);
});

test("a busy namespace pushes out only its own snapshots, after a restart too", async () => {
  const before = await openFolders(350_000);
  await before.add("a", 100_000, "quiet");
  await before.add("b", 100_000, "busy");
  const { add } = await openFolders(350_000, before.home);
  await add("c", 100_000, "busy");
  expect(await add("d", 100_000, "busy")).toEqual(["a", "c", "d"]);
  expect(await add("e", 100_000, "new")).toEqual(["a", "d", "e"]);
  expect(await add("f", 400_000, "busy")).toEqual(["a", "e", "f"]);
});
