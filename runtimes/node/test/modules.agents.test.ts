import { expect, test } from "vitest";
import { Guest, loaded, useAgent } from "./guest.ts";

useAgent();

const FORMS: Record<string, Record<string, string>> = {
  "sloppy mode": { "a.js": "function main(p) { total = p.n + 1; return { total } }" },
  "a global main": { "a.js": "global.main = (p) => ({ total: p.n + 1 })" },
  "a top-level return": { "a.js": "const main = (p) => ({ total: p.n + 1 })\nreturn" },
  "top-level await": { "a.mjs": "const one = await 1; export const main = (p) => ({ total: p.n + one })" },
  "an unexported main in a module": { "a.mjs": "function main(p) { return { total: p.n + 1 } }" },
  "modules in .js": {
    "a.js": 'import one from "./one"; export default (p) => ({ total: p.n + one() })',
    "one.js": "export default function () { return 1 }",
    "package.json": '{"type":"commonjs"}',
  },
  "CommonJS imported by name": {
    "a.mjs": 'import { one, zero } from "./b.cjs"; export const handler = (p) => ({ total: p.n + one() + zero() })',
    "b.cjs": 'module.exports = { ...require("./c.cjs") }',
    "c.cjs": `exports.one = () => 1; const m = { zero: () => 0 };
      Object.defineProperty(exports, "zero", { enumerable: true, get: function () { return m.zero; } });`,
  },
  "a module that is required": {
    "a.js": 'exports.only = (p) => ({ total: require("./b.mjs").next(p.n) })',
    "b.mjs": "export const next = (n) => n + 1",
  },
  TypeScript: {
    "a.ts": "enum Step { One = 1 }\nexport async function main(p: { n: number }) { return { total: p.n + Step.One } }",
  },
  "a TypeScript script": { "a.ts": "function main(p: { n: number }) { return { total: p.n + 1 } }" },
  "a TypeScript project": {
    "src/a.ts": `import one, { Unit } from "@/one.js"; import zero from "./zero.json"; import { none } from "./more";
      export default (p: Unit) => ({ total: p.n + one + zero + none + require("./late" + "r").nothing })`,
    "src/one.ts": "export interface Unit { n: number }\nexport default 1",
    "src/more/index.ts": "export const none: number = 0",
    "src/later.ts": "export enum E { A }\nexport const nothing = E.A",
    "src/zero.json": "0",
    "tsconfig.json": '{ "extends": "./base", /* a comment */ }',
    "base.json": '{ "compilerOptions": { "paths": { "@/*": ["./src/*"] } } }',
  },
  "TypeScript with top-level await": {
    "a.ts": `import one from "./one"; import zero from "./zero.json"; const n: number = await one;
      export const main = (p) => ({ total: p.n + n + zero + require("path").relative(__dirname, ".").length })`,
    "one.ts": "export default 1 as number",
    "zero.json": "0",
  },
  "a file saved on Windows": {
    "Hello Wörld.JS": "\uFEFF#!/usr/bin/env node\r\nfunction main(p) {\r\n return { total: p.n + 1 }\r\n}",
  },
  "TypeScript with an upper-case extension": { "Hello #1.TS": "export const main = (p: any) => ({ total: p.n + 1 })" },
  "a callback": { "a.js": "exports.handler = (event, context, done) => done(null, { total: event.n + 1 })" },
};

test.each(Object.keys(FORMS))("%s deploys, compiles and answers", async (form) => {
  const guest = await loaded(FORMS[form]);
  await guest.warmUp({ n: 1 });
  const { jit } = await guest.snapshot();
  expect(jit.compiled).not.toEqual([]);
  expect(jit.compiled.filter((name) => name.includes("__"))).toEqual([]);
  expect(await guest.call({ n: 41 })).toEqual({ total: 42 });
  expect(guest.logs).toBe("");
});

test("each file has its own place, and data files are found", async () => {
  const guest = await loaded({
    "index.js": `const name = "where"; if (require.main === module) throw new Error("run as a program");
      exports.main = async () => ({
        cjs: require("./lib/" + name), esm: (await import("./lib/meta.mjs")).default, main: require.main.filename,
        data: require("fs").readFileSync("data.txt", "utf8"), cached: require.resolve("./lib/where") in require.cache,
      })`,
    "lib/where.js": "module.exports = [__dirname, __filename]",
    "lib/meta.mjs": "export default import.meta.filename",
    "data.txt": "here",
  });
  expect(await guest.call()).toEqual({
    cjs: [`${guest.root}/lib`, `${guest.root}/lib/where.js`],
    esm: `${guest.root}/lib/meta.mjs`,
    main: `${guest.root}/index.js`,
    data: "here",
    cached: true,
  });
});

test("functions keep their names and their text", async () => {
  const guest = await loaded({
    "index.js": `const double = (list) => list.map((x) => x * 2);
      exports.main = async () => ({
        text: String(double), elsewhere: require("vm").runInNewContext("(" + double + ")([2])"),
        names: [double.name, (await import("./b.mjs")).default.name, require("./c.ts").inner().name],
        native: String(Function.prototype.toString),
      })`,
    "b.mjs": "export default async function /* ( */ () {}",
    "c.ts": "function twin() {}\nexport function inner() { function twin() {} return twin }\nexport { twin }",
  });
  expect(await guest.call()).toEqual({
    text: "(list) => list.map((x) => x * 2)",
    elsewhere: [4],
    names: ["double", "default", "twin"],
    native: "function toString() { [native code] }",
  });
});

test("the preinstalled packages are found by require and import, unless the function has its own", async () => {
  const source = `exports.main = async () => [require("openwhisk"), (await import("openwhisk")).default].map((m) => typeof m)`;
  expect(await (await loaded(source)).call()).toEqual(["function", "function"]);
  const own = await loaded({ "index.js": source, "node_modules/openwhisk/index.js": "module.exports = 1" });
  expect(await own.call()).toEqual(["number", "number"]);
});

test.each([
  ["index.js", "exports.main = () => {\n  const list = [1].map((x) => x);\n  throw new Error('no such order');\n}", 3],
  [
    "my file.ts",
    "interface A {\n  a: 1;\n}\n\nexport const main = (): A => {\n  throw new Error('no such order');\n}",
    6,
  ],
  ["index.mjs", "\nexport function main() { throw new Error('no such order') }", 2],
])("a stack trace names the line in %s, and nothing of the agent", async (file, source, line) => {
  const guest = await loaded({ [file]: source });
  expect(await guest.invoke()).toMatchObject({ status: "action developer error", value: { error: "no such order" } });
  await expect.poll(() => guest.logs).toContain(`/${file}:${line}:`);
  expect(guest.logs).not.toContain("agent.cjs");
});

test.each([
  [{ "a.js": "\n\nnull.x" }, /^a\.js:3: TypeError: Cannot read/],
  [{ "a.js": "require('./lib/b')", "lib/b.js": "\nthrow new Error('no config')" }, /^lib\/b\.js:2: no config$/],
  [{ "a.ts": "type A = 1;\n\nthrow new RangeError('far')" }, /^a\.ts:3: RangeError: far$/],
  [{ "a.js": "\nrequire('absent')" }, /^a\.js:2: Cannot find module 'absent'$/],
  [{ "a.mjs": "\n\nimport 'absent'" }, /^a\.mjs:3: Cannot find package 'absent'/],
  [{ "a.mjs": "\nimport { no } from './b.mjs'", "b.mjs": "" }, /^a\.mjs:2: SyntaxError: .*'no'/],
  [{ "a.mjs": "await 1;\nthrow new Error('late')" }, /^a\.mjs:2: late$/],
  [{ "a.js": "exports.main = () => {};\nPromise.reject(new Error('floating'))" }, /^a\.js:2: floating$/],
  [{ "a.js": "\nprocess.exit(3)" }, /^a\.js:2: .*process\.exit\(3\)/],
  [{ "a.js": "throw 'text'" }, /^a\.js: text$/],
  [{ "a.mjs": "await new Promise(() => {})" }, /^a\.mjs: A top-level await/],
])("a failing load names its place: %j", async (files, message) => {
  const guest = await Guest.start();
  expect(await guest.load(files)).toEqual({
    type: "failed",
    code: "LOAD_FAILED",
    message: expect.stringMatching(message),
  });
});

test.each([
  ["exports.handler = () => 1; exports.main = () => 2", undefined, "main", "openwhisk"],
  ["exports.handler = () => 1; exports.other = () => 2", undefined, "handler", "lambda"],
  ["function main() {}; exports.handler = () => main()", undefined, "handler", "lambda"],
  ["const handler = () => 1; export const api = () => handler()", undefined, "api", "lambda"],
  ["function main() {}; exports.helper = () => 1", undefined, "main", "openwhisk"],
  ["function lambda_handler() {}", undefined, "lambda_handler", "lambda"],
  ["module.exports = () => 1", undefined, "default", "lambda"],
  ["module.exports = function main() {}", undefined, "default", "openwhisk"],
  ["exports.resize = () => 1; exports.size = 3", undefined, "resize", "lambda"],
  ["export default { fetch() {} }", undefined, "default", "http"],
  ["export function fetch() {}", undefined, "fetch", "http"],
  ["function main() {}; function other() {}", "other", "other", "lambda"],
  ["exports.api = { main() {} }", "index.api.main", "api.main", "openwhisk"],
])("%s with handler %s is entered at %s in the %s style", async (source, wanted, handler, style) => {
  expect(await loaded(source, { handler: wanted })).toMatchObject({ handler, style });
});

test.each([
  ["exports.a = () => 1; exports.b = () => 2", undefined, /Looked for main, handler.*It exports a, b\./],
  ["exports.main = () => 1", "absent", /no function named absent/],
  ["exports.main = () => 1", "toString", /no function named toString/],
  ["", undefined, /It exports nothing/],
])("%j with handler %s has no entry", async (source, handler, message) => {
  const guest = await Guest.start();
  expect(await guest.load({ "a.js": source }, { handler })).toMatchObject({
    code: "NO_ENTRY",
    message: expect.stringMatching(message),
  });
});
