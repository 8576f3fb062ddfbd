import { once } from "node:events";
import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import * as fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { folderWith } from "../../../test/support/folder.ts";
import { IndexMirror } from "../src/dependencies/index-mirror.ts";
import { checkLocalPaths } from "../src/dependencies/npm-manifest.ts";
import { isFromTheIndex, logicalLines, readRequirements } from "../src/dependencies/requirements.ts";
import { layOver } from "../src/dependencies/trees.ts";

describe("requirements", () => {
  test("read the same however the file was saved", async () => {
    const line = fc.constantFrom("flask", "a[b,c]>=1.0", "x==1 ; python_version < '4'", "--pre");
    const saving = fc.record({
      ending: fc.constantFrom("\n", "\r\n", " # why\r\n\r\n", "\n# a \\\n"),
      encoding: fc.constantFrom("utf8", "utf16le"),
    });
    const property = fc.property(fc.array(line), saving, (lines, { ending, encoding }) => {
      expect(logicalLines(Buffer.from(`\uFEFF${lines.join(ending)}`, encoding))).toEqual(lines);
    });
    await fc.assert(property, { seed: 1 });
  });

  test("include other files of the function, once, and none of the host's", () => {
    const root = folderWith({
      "r.txt": "a \\\n  --hash=sha256:00\n-r more/b.txt",
      "more/b.txt": "b\n-r ../r.txt",
      "out.txt": "-r /etc/hostname",
    });
    expect(readRequirements(root, "r.txt")).toEqual(["a --hash=sha256:00", "b"]);
    expect(() => readRequirements(root, "out.txt")).toThrow("is not a file in the function's folder");
  });

  test("only plain names are fetched on the host", () => {
    const plain = ["Flask", "psycopg[binary]~=3.2", "a-b==1.0 --hash=sha256:ab", 'c; sys_platform == "linux"'];
    const others = [
      ".",
      "-e .",
      "./lib",
      "a.tar.gz",
      "a.ZIP[x]",
      "a @ https://example.org/a.zip",
      "git+https://example.org/a",
      "--no-binary :all:",
      "a --no-binary a",
      "a==$" + "{V}",
    ];
    expect([...plain, ...others].filter(isFromTheIndex)).toEqual(plain);
  });
});

describe("package.json", () => {
  const check = (files) =>
    checkLocalPaths(
      folderWith(
        Object.fromEntries(Object.entries(files).map(([name, value]) => [name, `\uFEFF${JSON.stringify(value)}`])),
      ),
    );

  test("may name the registry, or the function's own folders", () => {
    expect(check({ "package.json": { dependencies: { a: "^1.0.0", b: "https://example.org/b.tgz" } } })).toBe(false);
    expect(
      check({
        "package.json": { dependencies: { a: "file:lib/a" } },
        "lib/a/package.json": { dependencies: { b: "../b" } },
      }),
    ).toBe(true);
  });

  test("leaves it to npm to judge a specifier that is no path", () => {
    const dependencies = { a: "npm:b@1", c: "user/repo", d: "workspace:*", e: "" };
    expect(check({ "package.json": { dependencies, overrides: { f: "$a" } } })).toBe(false);
  });

  test.for([
    { "package.json": { dependencies: { a: "file:../a" } } },
    { "package.json": { dependencies: { a: "file:%2e%2e/a" } } },
    { "package.json": { dependencies: { a: "lib/../../a" } } },
    { "package.json": { dependencies: { a: "./~/a.tgz" } } },
    { "package.json": { overrides: { a: { b: "/srv/b.tgz" } } } },
    { "package.json": { workspaces: ["../*"] } },
    { "package.json": { dependencies: { a: "./a" } }, "a/package.json": { dependencies: { b: "../../b" } } },
    { "package-lock.json": { packages: { "../a": {} } } },
    { "package-lock.json": { packages: { "node_modules/a": { resolved: "file:~/a.tgz" } } } },
  ])("may not name the host's: %j", (files) => {
    expect(() => check(files)).toThrow("outside the function's folder");
  });
});

test("a build's output replaces a link, and is not written through it", async () => {
  const [outside, target] = [folderWith(), folderWith({ "kept/old": "old" })];
  symlinkSync(outside, join(target, "door"));
  await layOver(folderWith({ "door/new": "new", "kept/new": "new" }), target);
  expect([readdirSync(outside), readdirSync(join(target, "kept"))]).toEqual([[], ["new", "old"]]);
  expect(readFileSync(join(target, "door/new"), "utf8")).toBe("new");
});

test("the mirror shows an index's pages and listed files, without its password", async () => {
  const index = createServer(({ url, headers }, response) => {
    const pages = { "/root/tool/": '<a href="../../f/tool-1.tar.gz#sha256=ab">tool</a>', "/f/tool-1.tar.gz": "source" };
    response
      .writeHead(headers.authorization !== `Basic ${btoa("me:p@ss")}` ? 401 : pages[url] ? 200 : 404)
      .end(pages[url]);
  });
  onTestFinished(() => void index.close().closeAllConnections());
  await once(index.listen(0, "127.0.0.1"), "listening");
  using mirror = await IndexMirror.open(`http://me:p%40ss@127.0.0.1:${index.address().port}/root`);
  const get = (path) => fetch(`http://127.0.0.1:${mirror.port}${path}`);

  expect((await get("/files/0/tool-1.tar.gz")).status).toBe(404);
  expect(await (await get("/simple/tool/")).text()).toBe('<a href="/files/0/tool-1.tar.gz#sha256=ab">tool</a>');
  expect(await (await get("/files/0/tool-1.tar.gz")).text()).toBe("source");
  expect((await get("/f/tool-1.tar.gz")).status).toBe(404);
  expect([await mirror.offersSource("Tool"), await mirror.offersSource("absent")]).toEqual([true, false]);
});
