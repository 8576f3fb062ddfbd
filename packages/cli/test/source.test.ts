import { chmodSync, mkdirSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { EntityName } from "@fireworks/core";
import * as fc from "fast-check";
import { unzipSync, zipSync } from "fflate";
import { describe, expect, test } from "vitest";
import { folderWith } from "../../../test/support/folder.ts";
import { defaultName } from "../src/source/default-name.ts";
import { readSource } from "../src/source/read-source.ts";
import { runtimeOfTree } from "../src/source/runtime.ts";

const filesIn = ({ code }) => Object.keys(unzipSync(code)).filter((path) => !path.endsWith("/"));

/** From the entry's record in the central directory, which ends with its name. */
const modeIn = ({ code }, path) => code.readUInt16LE(code.lastIndexOf(path) - 6) & 0o777;

describe("a folder", () => {
  test("gives the same bytes whatever its times and order, and keeps modes, names and empty folders", () => {
    const files = { "index.js": "1", "bin/tool": "2", "données/é 1.txt": "3", empty: "" };
    const folders = [files, Object.fromEntries(Object.entries(files).reverse())].map(folderWith);
    for (const folder of folders) {
      chmodSync(join(folder, "bin/tool"), 0o755);
      chmodSync(join(folder, "index.js"), 0o644);
      mkdirSync(join(folder, "out"));
    }
    utimesSync(join(folders[0], "index.js"), 1, 1);
    const [one, other] = folders.map((folder) => readSource(folder));
    expect(one.code.equals(other.code)).toBe(true);
    expect([modeIn(one, "bin/tool"), modeIn(one, "index.js")]).toEqual([0o755, 0o644]);
    const unpacked = Object.entries(unzipSync(one.code)).map(([path, bytes]) => [path, Buffer.from(bytes).toString()]);
    expect(Object.fromEntries(unpacked)).toEqual({ ...files, "bin/": "", "données/": "", "out/": "" });
  });

  test("leaves out clutter, environments and credentials, and says so, unless asked", () => {
    const kept = [".env.example", "main.py", "venv/notes.txt"];
    const others = [".git/HEAD", "__pycache__/m.pyc", ".env", "conf/.env.local", "any/pyvenv.cfg"];
    const folder = folderWith(Object.fromEntries([...kept, ...others].map((path) => [path, "x"])));
    const source = readSource(folder);
    expect(filesIn(source)).toEqual(kept);
    expect(source.notes.map((note) => /Left out (\S+):/.exec(note)[1])).toEqual([".env", "any", "conf/.env.local"]);
    expect(filesIn(readSource(folder, { include: ["./.env", "any/"] }))).toEqual([
      ".env",
      ".env.example",
      "any/pyvenv.cfg",
      ...kept.slice(1),
    ]);
  });

  test("keeps node_modules only if no installer can make it again", () => {
    const files = { "node_modules/own/index.js": "", "package.json": "{}" };
    expect(filesIn(readSource(folderWith(files)))).toEqual(Object.keys(files));
    expect(filesIn(readSource(folderWith({ ...files, "node_modules/.package-lock.json": "" })))).toEqual([
      "package.json",
    ]);
  });

  test("follows links, but not in a circle or to nothing", () => {
    const folder = join(folderWith({ "app/index.js": "", "lib/shared.js": "" }), "app");
    const links = { lib: "../lib", self: ".", up: "..", broken: "absent", loop: "loop" };
    for (const [name, target] of Object.entries(links)) symlinkSync(target, join(folder, name));
    const source = readSource(folder);
    expect([source.name, filesIn(source), source.notes.length]).toEqual(["app", ["index.js", "lib/shared.js"], 4]);
  });
});

test("a file goes byte for byte, whatever the case of its ending", () => {
  const bytes = Buffer.from("\xef\xbb\xbf# \xe9\r\n", "latin1");
  const source = readSource(join(folderWith({ "My Job.v2.PY": bytes }), "My Job.v2.PY"));
  expect(source).toMatchObject({ name: "My Job.v2", runtime: "python", code: bytes, fileName: "My Job.v2.PY" });
});

test("a zip goes as it is, and a broken one is named", () => {
  const zip = Buffer.from(zipSync({ "job/__main__.py": new Uint8Array(1), "job/static/app.js": new Uint8Array(1) }));
  const path = join(folderWith({ "job.ZIP": zip }), "job.ZIP");
  expect(readSource(path)).toMatchObject({ name: "job", runtime: "python", code: zip });
  expect(readSource(path, { entry: "./static/app.js" })).toMatchObject({
    runtime: "nodejs",
    fileName: "static/app.js",
  });
  expect(() => readSource(path, { entry: "absent.py" })).toThrow("holds no absent.py");
  writeFileSync(path, zip.subarray(0, 60));
  expect(() => readSource(path)).toThrow("as a zip");
});

test("a tree's language is that of its top, where a manifest outranks a stray script", () => {
  expect(runtimeOfTree(["package.json", "build.py", "src/a.ts"], "it")).toBe("nodejs");
  expect(runtimeOfTree(["app.py", "static/index.js", "node_modules/x.js"], "it")).toBe("python");
  expect(() => runtimeOfTree(["a.js", "b.py"], "it")).toThrow("both");
  expect(() => runtimeOfTree(["README.md"], "it")).toThrow("holds no");
});

test("any file name gives a valid name, and names in other scripts stay apart", async () => {
  expect(["Hello", "héllo wörld", "copy (1)", ".hidden"].map(defaultName)).toEqual([
    "Hello",
    "hello world",
    "copy -1",
    "hidden",
  ]);
  expect(new Set(["订单1", "用户1", "1"].map(defaultName)).size).toBe(3);
  const anyText = fc.oneof(fc.string({ unit: "binary" }), fc.string({ maxLength: 300, size: "max" }));
  await fc.assert(
    fc.property(anyText, (given) => EntityName.safeParse(defaultName(given)).success),
    { seed: 5, numRuns: 500 },
  );
});
