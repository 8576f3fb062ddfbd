import { chmodSync, globSync, lstatSync, readFileSync, readlinkSync, statSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { createZstdCompress } from "node:zlib";
import * as fc from "fast-check";
import { pack } from "tar-stream";
import { expect, test } from "vitest";
import { folderWith } from "../../../test/support/folder.ts";
import { listTree, packLayer, unpackLayers } from "../src/layer-archive.ts";

const layerOf = (headers) => async () => {
  const archive = pack();
  for (const header of headers) archive.entry(header, header.type === "file" ? "text" : "");
  archive.finalize();
  return archive.pipe(createZstdCompress());
};

test("files keep their content, time and mode, and links their target, and a later layer wins", async () => {
  const large = Buffer.alloc(3 * 2 ** 20, "large");
  const first = folderWith({ "é dir/run": "first", large, old: "old" });
  const second = folderWith({ "é dir/run": "second" });
  chmodSync(join(second, "é dir/run"), 0o4700);
  utimesSync(join(second, "é dir/run"), 1000, 1000);
  symlinkSync("/usr/bin/env", join(second, "old"));
  const root = folderWith();
  await unpackLayers(
    [first, second].map((folder) => async () => packLayer(folder, listTree(folder))),
    root,
  );
  const { mode, mtimeMs } = statSync(join(root, "é dir/run"));
  expect([readFileSync(join(root, "é dir/run"), "utf8"), mode & 0o7777, mtimeMs]).toEqual(["second", 0o755, 1_000_000]);
  expect([readFileSync(join(root, "large")).equals(large), readlinkSync(join(root, "old"))]).toEqual([
    true,
    "/usr/bin/env",
  ]);
});

test("whatever its entries, a layer writes nothing outside the folder, and makes no device or hard link", async () => {
  const name = fc
    .array(fc.constantFrom("a", "b", "..", "", "."), { minLength: 1, maxLength: 3 })
    .map((parts) => parts.join("/"));
  const type = fc.constantFrom("file", "symlink", "symlink", "directory", "link", "character-device");
  const layers = fc.array(fc.array(fc.record({ name, type }), { maxLength: 4 }), { maxLength: 3 });
  const property = fc.asyncProperty(layers, async (contents) => {
    const parent = folderWith({ "outside/kept": "kept", "in/root/.keep": "" });
    const linked = contents.map((headers) =>
      headers.map((header) => ({ ...header, linkname: join(parent, "outside") })),
    );
    // Entries that contradict each other may be refused.
    await unpackLayers(linked.map(layerOf), join(parent, "in/root")).catch(() => {});
    expect(globSync("{outside,in}/*", { cwd: parent }).sort()).toEqual(["in/root", "outside/kept"]);
    for (const path of listTree(join(parent, "in/root")).keys()) {
      const stats = lstatSync(join(parent, "in/root", path));
      expect(stats.isDirectory() || stats.isSymbolicLink() || (stats.isFile() && stats.nlink === 1)).toBe(true);
    }
  });
  await fc.assert(property, { seed: 3, numRuns: 200 });
});
