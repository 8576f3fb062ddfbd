import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { folderWith } from "../../test/support/folder.ts";
import { annotate, locateEntry, showAnnotated } from "../src/index.ts";

async function annotateNode(root: string, rest = {}) {
  const entry = locateEntry({ runtime: "nodejs", root, ...rest });
  return annotate({ runtime: "nodejs", root, entry, jit: true, python: "", ...rest });
}

function outputOf(root: string): string {
  const folder = path.join(root, ".fw/node");
  const text = readdirSync(folder)
    .map((file) => readFileSync(path.join(folder, file), "utf8"))
    .join("\n");
  return text.replace(/base64,(\S+)/g, (_, map) => Buffer.from(map, "base64").toString());
}

test("a syntax error has its place and a code frame", async () => {
  const root = folderWith({ "kept.js": "function main() {\r\n  return 1;\r\n  let let = ;\r\n}" });
  await expect(annotateNode(root)).rejects.toMatchObject({
    code: "BAD_SOURCE",
    message: [
      "kept.js:3:7: let is disallowed as a lexically bound name",
      "  1 | function main() {",
      "  2 |   return 1;",
      "> 3 |   let let = ;",
      "    |       ^",
    ].join("\n"),
  });
});

test.each([
  [{ "index.js": 'import a from "a";\n\nexport const b = ;' }, /^index\.js:3:18: /],
  [{ "index.js": 'require("./lib/b")', "lib/b.js": "\n)" }, /^lib\/b\.js:2:1: /],
  [{ "index.ts": "\nconst é: number = ;" }, /^index\.ts:2:19: /],
  [{ "index.js": "", "package.json": '{\n"main" "x"}' }, /^package\.json:2: Not valid JSON/],
  [{ "index.js": `${"a;".repeat(50_000)})` }, /^index\.js:1:100001: .{1,300}$/s],
  [{ "index.js": Buffer.from([0, 159, 146, 150]) }, /^index\.js:1:1: /],
  [{ "index.js": `x = ${"[".repeat(50_000)}` }, /^index\.js:1:/],
])("bad source is named (%#)", async (files, message) => {
  await expect(annotateNode(folderWith(files))).rejects.toMatchObject({
    code: "BAD_SOURCE",
    message: expect.stringMatching(message),
  });
});

test("a very long chain of operators or calls is no fault", async () => {
  const root = folderWith({
    "index.js": `exports.main = () => require("first")${".b()".repeat(20_000)}; require("second")${" + 1".repeat(3000)}`,
  });
  expect(await annotateNode(root)).toMatchObject({ imports: ["first", "second"] });
});

test("a broken file that no import names is no fault", async () => {
  const root = folderWith({ "index.js": "require(process.env.NAME)", "broken.js": ")", "fine.js": "require('pg')" });
  expect(await annotateNode(root)).toMatchObject({ imports: ["pg"] });
});

test("imports are the packages that the user's own code names", async () => {
  const root = folderWith({
    "index.ts": `import { S3 } from "@aws-sdk/client-s3/dist"; import type { A } from "aws-lambda"; import { B } from "types-only";
      import "node:fs"; import "path"; import "fireworks"; import "@/own"; export * from "hono/cookie"; export const main = (b: B) => S3`,
    "src/own.js": "require('pg'); import(`redis`); require('#internal')",
    "unused.test.ts": "import 'vitest'",
    "tsconfig.json": '{"compilerOptions":{"paths":{"@/*":["src/*"]}}}',
    "node_modules/pg/index.js": "require('pg-pool')",
  });
  expect(await annotateNode(root)).toEqual({
    output: ".fw/node",
    needsNumba: false,
    imports: ["@aws-sdk/client-s3", "hono", "pg", "redis"],
    warnings: [],
  });
});

test("nothing outside the folder is read, written or named, and nothing is run", async () => {
  const ran = path.join(folderWith(), "ran");
  const parent = folderWith({
    "private.ts": "export const text = 'outsider'",
    "private.json": '{"compilerOptions":{"jsxFactory":"outsider"}}',
    "target/keep": "",
    "fn/index.tsx": `import "../private"; import "./link"; import "./up/private"; import "alias";
      import "./writes"; export const main = () => <b />`,
    "fn/writes.js": `process.getBuiltinModule("fs").writeFileSync(${JSON.stringify(ran)}, "")`,
    "fn/tsconfig.json": '{"extends":"../private.json","compilerOptions":{"paths":{"alias":["../private.ts"]}}}',
  });
  const root = path.join(parent, "fn");
  symlinkSync("../private.ts", path.join(root, "link.ts"));
  symlinkSync("..", path.join(root, "up"));
  symlinkSync("../target", path.join(root, ".fw"));
  await annotateNode(root);
  expect(outputOf(root)).toContain("React.createElement");
  expect(outputOf(root)).not.toContain("outsider");
  // The end of the folder's name is random letters, which look the same in a path and in a URL.
  expect(outputOf(root)).not.toContain(parent.slice(-6));
  expect(readdirSync(path.join(parent, "target"))).toEqual(["keep"]);
  expect(existsSync(ran)).toBe(false);
  await expect(annotateNode(root, { entryFile: "link.ts" })).rejects.toMatchObject({ code: "NO_ENTRY" });
});

test.each([
  ["UTF-8 with a byte order mark", Buffer.from("\uFEFFnote('é')")],
  ["little-endian UTF-16", Buffer.from("\uFEFFnote('é')", "utf16le")],
  ["big-endian UTF-16", Buffer.from("\uFEFFnote('é')", "utf16le").swap16()],
])("a file saved as %s is read", async (_, bytes) => {
  const root = folderWith({ "a.js": bytes });
  expect(await showAnnotated(path.join(root, "a.js"), { python: "" })).toBe("note('é')");
});

test("the annotated source is shown, and nothing is written", async () => {
  const source = "function main(p) {\n  const twice = (x) => x * 2\n  return p.list.map((x) => twice(x));\n}\n";
  const root = folderWith({ "a.js": Buffer.from(`\uFEFF${source}`, "utf16le"), "a.txt": "" });
  expect(await showAnnotated(path.join(root, "a.js"), { python: "" })).toBe(
    `__fw.declare({ main: () => main });__fw(2, main);function main(p) {
  const twice = (x) => x * 2, {} = __fw(0, twice);
  return p.list.map(__fw(1, (x) => twice(x)));
}
`,
  );
  expect(readdirSync(root)).toEqual(["a.js", "a.txt"]);
  for (const file of ["absent.js", "a.txt", "."]) {
    await expect(showAnnotated(path.join(root, file), { python: "" })).rejects.toMatchObject({ code: "BAD_REQUEST" });
  }
});
