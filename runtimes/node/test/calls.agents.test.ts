import { expect, test } from "vitest";
import { Guest, invokeRequest, loaded, useAgent } from "./guest.ts";

useAgent();

const APPLICATION = "application error";
const DEVELOPER = "action developer error";

async function outcomes(head: string, cases: [string, string, unknown][]) {
  const branches = cases.map(([code], index) => `if (event.at === ${index}) { ${code} }`);
  const guest = await loaded(`${head} { ${branches.join("\n")} }`);
  for (const [at, [code, status, value]] of cases.entries()) {
    const reply = await guest.invoke({ at });
    expect([reply.type, reply.status, reply.value, reply.pending], code).toEqual(["result", status, value, false]);
  }
}

test("OpenWhisk's outcomes", () =>
  outcomes("function main(event)", [
    ["return", "success", {}],
    ["return [1]", "success", [1]],
    ["return { error: undefined, a: 1 }", "success", { a: 1 }],
    ["return { error: 'no', more: 1 }", APPLICATION, { error: "no" }],
    ["return Promise.reject({ statusCode: 404 })", APPLICATION, { error: { statusCode: 404 } }],
    ["return Promise.reject()", APPLICATION, { error: {} }],
    ["return Promise.reject(new Error('late'))", APPLICATION, { error: "late" }],
    ["throw new Error('early')", DEVELOPER, { error: "early" }],
    ["throw null", DEVELOPER, { error: "null" }],
    ["return 7", DEVELOPER, { error: expect.stringContaining("a number") }],
    ["return new Date()", DEVELOPER, { error: expect.stringContaining("a string") }],
    ["return { n: 1n }", DEVELOPER, { error: expect.stringContaining("BigInt") }],
    ["const a = {}; a.a = a; return a", DEVELOPER, { error: expect.stringContaining("circular") }],
    ["return new Promise(() => setTimeout(() => { throw new Error('timer') }))", DEVELOPER, { error: "timer" }],
    ["return new Promise(() => { Promise.reject(new Error('floating')) })", DEVELOPER, { error: "floating" }],
    ["return { fine: true }", "success", { fine: true }],
  ]));

test("Lambda's outcomes with a callback", () =>
  outcomes("exports.handler = (event, context, done) =>", [
    ["done(null, { error: 'data' })", "success", { error: "data" }],
    ["return setTimeout(done, 5, null, 7)", "success", 7],
    ["done(null, 1); done(null, 2)", "success", 1],
    ["done('refused')", APPLICATION, { error: "refused" }],
    ["context.fail(new Error('failed'))", APPLICATION, { error: "failed" }],
    ["setTimeout(context.succeed, 5, 'old')", "success", "old"],
    ["return (async () => { setTimeout(done, 60_000, null, 'late').unref() })()", "success", null],
    ["return Promise.resolve('promised')", "success", "promised"],
    ["setTimeout(() => {}, 5)", "success", null],
  ]));

test("Lambda's outcomes without a callback", () =>
  outcomes("exports.handler = (event, context) =>", [
    ["return 'text'", "success", "text"],
    ["return", "success", null],
    ["return Promise.resolve()", "success", null],
    ["return setTimeout(context.succeed, 5, 0)", "success", 0],
    ["return Promise.reject(new TypeError('bad'))", APPLICATION, { error: "bad" }],
  ]));

test("Lambda's context describes the call", async () => {
  const guest = await loaded("exports.handler = async (_, c) => ({ ...c, left: c.getRemainingTimeInMillis() })");
  const context = await guest.call(null, { deadline: Date.now() + 900_000 });
  expect(context).toMatchObject({
    functionName: "sample",
    functionVersion: "0.0.1",
    awsRequestId: "a1",
    memoryLimitInMB: "256",
  });
  expect(context.left / 900_000).toBeCloseTo(1, 1);
});

test("large payloads pass, and a result past the limit is refused", async () => {
  const guest = await loaded("exports.main = (p) => { console.log('x'.repeat(p.log ?? 0)); return p }");
  const input = { text: "é".repeat(2_500_000), log: 500_000 };
  expect(await guest.call(input)).toEqual(input);
  expect(await guest.call({ a: "é" }, { maxResultBytes: 10 })).toEqual({ a: "é" });
  expect(await guest.invoke({ a: "éa" }, { maxResultBytes: 10 })).toEqual({
    type: "result",
    status: "too large",
    pending: false,
  });
});

test("requests that arrive together are served in order", async () => {
  const guest = await loaded("exports.main = (p) => new Promise((done) => setTimeout(done, p.ms, p))");
  for (const ms of [30, 0, 10]) guest.send(invokeRequest(), JSON.stringify({ ms }));
  for (const ms of [30, 0, 10]) expect((await guest.next()).value).toEqual({ ms });
});

test("a call's variables last until the next call or park", async () => {
  const guest = await loaded("exports.main = () => ({ A: process.env.A, B: process.env.B })", { env: { A: "load" } });
  expect(await guest.call({}, { env: { A: "call", B: "call" } })).toEqual({ A: "call", B: "call" });
  expect(await guest.call()).toEqual({ A: "load" });
});

test("an error left by one call does not fail the next", async () => {
  const guest = await loaded(`let endNextCall;
    function throwDuringNextCall() {
      if (!endNextCall) return setTimeout(throwDuringNextCall, 5);
      setTimeout(endNextCall, 5, { fine: true });
      throw new Error("stray");
    }
    exports.main = (p) => (p.wait ? new Promise((done) => (endNextCall = done)) : void throwDuringNextCall())`);
  await guest.call();
  expect(await guest.call({ wait: true })).toEqual({ fine: true });
  await expect.poll(() => guest.logs).toContain("stray");
});

test("hooks run in order, with the phase's variables", async () => {
  const guest = await loaded({
    "a.mjs": `import { beforeSnapshot, afterRestore } from "fireworks"; import events from "./events.cjs";
      beforeSnapshot(() => { events.push("before") });
      afterRestore(async () => { await new Promise((done) => setTimeout(done, 5)); events.push(process.env.TOKEN) });
      afterRestore(() => { events.push("last") });
      export const main = () => events`,
    "events.cjs": 'module.exports = []; require("fireworks").beforeSnapshot(() => module.exports.push("required"))',
  });
  expect(await guest.ask({ type: "hooks", phase: "before-snapshot", env: {} })).toEqual({ type: "done" });
  expect((await guest.snapshot()).hasAfterRestoreHooks).toBe(true);
  expect(await guest.ask({ type: "hooks", phase: "after-restore", env: { TOKEN: "t" } })).toEqual({ type: "done" });
  expect(await guest.call()).toEqual(["required", "before", "t", "last"]);
});

test("a failing hook names its line", async () => {
  const guest = await loaded(
    'exports.main = () => {};\nrequire("fireworks").afterRestore(async () => { throw new Error("down") })',
  );
  expect(await guest.ask({ type: "hooks", phase: "after-restore", env: {} })).toEqual({
    type: "failed",
    code: "HOOK_FAILED",
    message: "index.js:2: The afterRestore hook failed: down",
  });
});

test.each([
  ["a.js", "\nconst token = process.env.TOKEN; exports.main = () => ({ token })"],
  ["a.js", "\nconst { TOKEN } = process.env; TOKEN.trim()"],
  ["a.js", "\nif (!process.env.TOKEN) process.exit(1)"],
  ["a.js", "\nconst isSecured = 'TOKEN' in process.env; exports.main = () => ({ isSecured })"],
  ["a.mjs", "import { env } from 'node:process';\nexport const token = env.TOKEN"],
])("a secret read at load is named: %s %j", async (file, source) => {
  const guest = await Guest.start();
  const { code, message } = await guest.load({ [file]: source }, { withheldSecrets: ["TOKEN"] });
  expect(code).toBe("SECRET_READ_AT_LOAD");
  expect(message).toMatch(new RegExp(`^${file}:2: The secret TOKEN .*--secret TOKEN:load`));
});

test("a copy of the environment is warned of, and a call gets the secret's current value", async () => {
  const guest = await loaded(
    `const { env } = process; env.MINE = 1;
    const copy = Object.assign({}, env); JSON.stringify(env);
    exports.main = () => [process.env.TOKEN, env.TOKEN, env.MINE]`,
    { withheldSecrets: ["TOKEN"] },
  );
  expect((await guest.snapshot()).warnings).toEqual([expect.stringMatching(/^index.js:2 copies the environment/)]);
  for (const TOKEN of ["first", "second"])
    expect(await guest.call({}, { env: { TOKEN } })).toEqual([TOKEN, TOKEN, "1"]);
});

test("a sample that looks for a withheld secret is not clean", async () => {
  const guest = await loaded("let client; exports.main = () => (client ??= { key: process.env.TOKEN })", {
    withheldSecrets: ["TOKEN"],
  });
  expect(await guest.invoke({}, { warmup: true })).toMatchObject({
    status: APPLICATION,
    value: { error: expect.stringContaining("The secret TOKEN is read in a warm-up call") },
  });
});

test("the agent exits when the host goes, whatever is running", async () => {
  const guest = await loaded("setInterval(() => {}, 10); exports.main = () => new Promise(() => {})");
  guest.send(invokeRequest(), "{}");
  guest.child.stdio[3].end();
  expect(await guest.next()).toMatchObject({ type: "exited", code: 0 });
});
