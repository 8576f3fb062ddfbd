import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { FRESH, variety } from "./support/clone-rules.ts";
import { usePlatform } from "./support/platform.ts";

const platform = usePlatform();
const microVms = usePlatform({ FW_VMM: "qemu" });

test.for([
  ["the default sandbox", platform],
  ["microVMs", microVms],
])("Node on %s: every generator is fresh in each clone, in timers and TLS too", async ([, host]) => {
  const source = `
    const crypto = require("crypto"), tls = require("tls"), { Duplex } = require("stream");
    const { random } = Math, { randomUUID } = crypto;
    let ticked;
    setInterval(() => ticked?.(random()), 5);
    const clientRandom = () => new Promise((done) => {
      const socket = new Duplex({ read() {}, write(hello) { done(hello.toString("hex", 11, 43)); setImmediate(() => client.destroy()); } });
      const client = tls.connect({ socket });
    });
    exports.main = async () => ({
      math: random(), uuid: randomUUID(), int: crypto.randomInt(2 ** 47), bytes: crypto.randomBytes(8).toString("hex"),
      web: globalThis.crypto.getRandomValues(new Uint32Array(2)).join(), key: crypto.createECDH("prime256v1").generateKeys("hex"),
      pooled: await new Promise((done) => crypto.randomBytes(8, (_, bytes) => done(bytes.toString("hex")))),
      timer: await new Promise((done) => { ticked = done }), tls: await clientRandom(),
    });`;
  expect((await host.deploy("dice.js", source, ...FRESH)).warnings).toEqual([]);
  expect(await variety("dice", host)).toEqual({
    math: 4,
    uuid: 4,
    int: 4,
    bytes: 4,
    web: 4,
    key: 4,
    pooled: 4,
    timer: 4,
    tls: 4,
  });
});

test("Python: every generator is fresh in each clone, but one that was seeded keeps its stream", async () => {
  const source = `import random, ssl, numba, numpy
from random import random as draw
own, seeded, generator, seeded_generator = random.Random(), random.Random(7), numpy.random.default_rng(), numpy.random.default_rng(7)

@numba.njit
def in_numba():
    return random.random()

def main(params):
    return {"draw": draw(), "own": own.random(), "ssl": ssl.RAND_bytes(8).hex(), "numpy": numpy.random.random(),
            "generator": generator.random(), "numba": in_numba(), "seeded": seeded.random(), "seeded_generator": seeded_generator.random()}
`;
  const { jit } = await platform.deploy("coins.py", source, ...FRESH);
  expect(jit.compiled).toContain("in_numba");
  expect(await variety("coins", platform)).toEqual({
    draw: 4,
    own: 4,
    ssl: 4,
    numpy: 4,
    generator: 4,
    numba: 4,
    seeded: 1,
    seeded_generator: 1,
  });
});

test("a sample that fails leaves nothing in the snapshot, and Python still compiles for the types that it saw", async () => {
  const source = `seen = []
def total(n):
    result = 0
    for i in range(n):
        result += i
    return result
def main(params):
    seen.append(params["n"])
    return {"total": total(params["n"]), "seen": seen, "user": params["user"]}
`;
  const { jit, warnings } = await platform.deploy("tainted.py", source, "--warmup", '{"n":100000}', ...FRESH);
  expect([jit.compiled, warnings]).toEqual([["total"], [expect.stringContaining("KeyError")]]);
  expect(await platform.fw.call("tainted", { n: 4, user: "u" })).toEqual({ total: 6, seen: [4], user: "u" });
});

test("a hook that fails stops its phase, with its message", async () => {
  const hooked = (hook) =>
    `require("fireworks").${hook}(async () => { throw new Error("no ${hook} today") }); exports.main = () => ({})`;
  for (const hook of ["beforeSnapshot", "afterRestore"]) {
    expect(await platform.refused("hooked.js", hooked(hook), "--no-warmup")).toContain(`no ${hook} today`);
  }
});

const setSecret = (name, value) => platform.fw.run(["secret", "set", name], `${value}\n`);
const isOnDisk = (text) => spawnSync("grep", ["-rqF", text, platform.fw.home]).status === 0;

test("a secret is in no snapshot, log or reply, and its new value reaches the next call", async () => {
  const { fw } = platform;
  for (const { name } of await fw.json("list")) await fw.json("delete", name);
  await setSecret("TOKEN", "first-51c2e8");
  const source =
    "exports.main = () => { console.log(process.env.TOKEN); return { end: process.env.TOKEN?.slice(-4) } }";
  await platform.deploy("keeper.js", source, "--secret", "TOKEN");
  const record = await fw.json("invoke", "keeper");
  expect(record).toMatchObject({ response: { result: { end: "c2e8" } }, logs: [expect.stringContaining("***")] });
  expect(JSON.stringify([record, await fw.json("secret", "list")])).not.toContain("first-51c2e8");
  expect(isOnDisk("first-51c2e8")).toBe(false);
  await setSecret("TOKEN", "second-90af");
  expect(await fw.call("keeper")).toEqual({ end: "90af" });
});

test("a secret that is given to the load is in the snapshot, which is rebuilt when the value changes", async () => {
  await setSecret("EARLY", "first-77d0b3");
  const source = "const end = process.env.EARLY.slice(-4); exports.main = () => ({ end })";
  await platform.deploy("early.js", source, "--secret", "EARLY:load");
  expect([await platform.fw.call("early"), isOnDisk("first-77d0b3")]).toEqual([{ end: "d0b3" }, true]);
  await setSecret("EARLY", "second-1e4c");
  expect([await platform.fw.call("early"), isOnDisk("first-77d0b3")]).toEqual([{ end: "1e4c" }, false]);
});
