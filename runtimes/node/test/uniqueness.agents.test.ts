import path from "node:path";
import { expect, test } from "vitest";
import { compileLibrary } from "./build-agent.ts";
import { built, Guest, invokeRequest, loaded, useAgent } from "./guest.ts";

useAgent();

const DRAWS = `const crypto = require("crypto"); const vm = require("vm");
  const { randomBytes, randomUUID, randomInt } = crypto; const { random } = Math;
  const context = vm.createContext(); const inContext = vm.runInContext("Math.random", context);
  function tlsRandom() {
    let hello;
    const socket = new (require("stream").Duplex)({ read() {}, write(data) { hello ??= data } });
    const client = require("tls").connect({ socket }).on("error", () => {});
    return new Promise((done) => setImmediate(() => { client.destroy(); done(hello.toString("hex", 11, 43)) }));
  }
  const draw = async () => ({
    math: random(), oldContext: inContext(), newContext: vm.runInNewContext("Math.random()"),
    bytes: randomBytes(16).toString("hex"), uuid: randomUUID(), int: randomInt(2 ** 47), webUuid: globalThis.crypto.randomUUID(),
    web: globalThis.crypto.getRandomValues(new Uint32Array(4)).join(), ecdh: crypto.createECDH("prime256v1").generateKeys("hex"),
    ed25519: crypto.generateKeyPairSync("ed25519").publicKey.export({ format: "jwk" }).x, tls: await tlsRandom(),
  });
  const atLoad = draw();
  exports.main = async (p) => p.end ? require("fs").readSync(4, Buffer.alloc(1)) : { ...(await draw()), atLoad: (await atLoad).bytes };`;

/** The snapshot's warnings, and the keys of the result that are not different in every copy. */
async function cloned(files: Record<string, string>, packages = []) {
  const shim = path.join(built.folder, "clone-at-park.so");
  compileLibrary(path.join(import.meta.dirname, "clone-at-park.c"), shim);
  // A copy has none of V8's helper threads to wait for.
  const guest = await Guest.start({ LD_PRELOAD: shim }, ["--single-threaded"]);
  expect(await guest.load(files, { packages }), guest.logs).toMatchObject({ type: "loaded" });
  await guest.warmUp({});
  const { warnings } = await guest.ask({ type: "park" });

  const draws = [];
  for (let copy = 0; copy < 4; copy++) {
    await guest.wake();
    draws.push(await guest.call());
    guest.send(invokeRequest(), '{"end":true}');
  }
  const repeated = Object.keys(draws[0]).filter((key) => new Set(draws.map((draw) => draw[key])).size < draws.length);
  return { repeated, warnings };
}

test("copies of one parked process draw different values from every generator", async () => {
  expect(await cloned({ "a.js": DRAWS })).toEqual({ repeated: ["atLoad"], warnings: [] });
});

test.each([
  ["required", (name) => `require("${name}")`],
  ["imported", (name) => `await import("${name}")`],
])("id packages drop what they drew ahead when %s", async (_how, load) => {
  const packages = ["nanoid", "nanoid-3", "uuid", "bson", "bson-6"];
  const source = `const require = process.getBuiltinModule("module").createRequire(import.meta.url);
    const [nanoid, oldNanoid, uuid, bson, oldBson] = [${packages.map(load)}];
    const digits = nanoid.customAlphabet("0123456789", 20), own = nanoid.nanoid();
    export const main = (p) => p.end ? require("fs").readSync(4, Buffer.alloc(1)) : {
      own, nanoid: nanoid.nanoid(), digits: digits(), oldNanoid: oldNanoid.nanoid(), uuid: uuid.v4({}),
      bson: String(new bson.ObjectId()).slice(8), oldBson: String(new oldBson.ObjectId()).slice(8),
    }`;
  expect(await cloned({ "a.mjs": source }, packages)).toEqual({ repeated: ["own"], warnings: [] });
});

test.each([
  "Math.random()",
  "require('crypto').randomFillSync(Buffer.alloc(8))",
  "require('crypto').randomBytes(8)",
  "require('crypto').randomUUID()",
  "crypto.getRandomValues(new Uint8Array(8))",
])("a package that calls %s as it loads is an obstacle, and the function's own call is named", async (draw) => {
  const files = {
    "index.js": `${draw};\nrequire("ids"); exports.main = () => ({})`,
    "node_modules/ids/index.js": draw,
  };
  const guest = await loaded(files, { isWatched: true });
  const { obstacles } = await guest.ask({ type: "inspect" });
  expect(obstacles).toMatchObject([{ kind: "randomness", subject: "ids", place: "index.js:2" }]);
  expect((await guest.snapshot()).warnings).toEqual([expect.stringContaining("(index.js:1)")]);
});

test("Math.random is uniform in [0, 1), to 53 bits", async () => {
  const guest = await loaded(`exports.main = () => {
    const high = Array(10).fill(0), low = Array(2).fill(0), seen = new Set();
    for (let i = 0; i < 100000; i++) { const x = Math.random(); high[Math.floor(x * 10)]++; low[(x * 2 ** 53) % 2]++; seen.add(x) }
    return { high, low, distinct: seen.size, name: Math.random.name };
  }`);
  await guest.ask({ type: "park" });
  await guest.wake(Buffer.from("a fixed seed, so that the counts are the same in each run.......".padEnd(64)));
  const { high, low, ...rest } = await guest.call();
  expect(rest).toEqual({ distinct: 100_000, name: "random" });
  expect(high.map((count) => Math.round(count / 1000))).toEqual(Array(10).fill(10));
  expect(low.map((count) => Math.round(count / 5000))).toEqual([10, 10]);
});

test("a Math.random that the user seeded keeps its stream", async () => {
  const guest = await loaded("let n = 0; Math.random = () => ++n / 10; exports.main = () => [Math.random()]");
  await guest.snapshot();
  expect(await guest.call()).toEqual([0.1]);
});

test("a worker in the snapshot drops what it drew ahead", async () => {
  const guest = await loaded({
    "a.js": `const worker = new (require("worker_threads").Worker)(__dirname + "/worker.mjs");
      exports.main = async (p) => { worker.postMessage(p.draw); return require("events").once(worker, "message") }`,
    "worker.mjs": `import { parentPort } from "node:worker_threads"; import { randomUUID, randomInt } from "node:crypto";
      import { createHook } from "node:async_hooks";
      let fresh = 0;
      createHook({ init: (_, type) => { fresh += type === "RANDOMBYTESREQUEST" } }).enable();
      const draws = { math: Math.random, uuid: randomUUID, int: () => randomInt(9), web: () => crypto.randomUUID() };
      parentPort.on("message", (name) => { fresh = 0; draws[name](); parentPort.postMessage(fresh) });`,
  });
  for (const draw of ["math", "uuid", "int", "web"]) {
    await guest.call({ draw });
    expect(await guest.call({ draw })).toEqual([0]);
    await guest.snapshot();
    expect((await guest.call({ draw }))[0], draw).toBeGreaterThanOrEqual(3);
  }
});
