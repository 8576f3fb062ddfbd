import { expect, test } from "vitest";
import { Guest, loaded, useAgent } from "./guest.ts";

useAgent();

const TIER = `const tier = (f) => {
  require("v8").setFlagsFromString("--allow-natives-syntax");
  const answer = new Function("f", "return %ActiveTierIsTurbofan(f)")(f);
  require("v8").setFlagsFromString("--no-allow-natives-syntax");
  return answer;
};`;

test("the host's whole sequence leaves a function in TurboFan after the restore", async () => {
  const guest = await Guest.start();
  expect(await guest.ask({ type: "prepare", numba: false })).toEqual({ type: "done" });
  expect(await guest.snapshot()).toEqual({
    type: "parked",
    jit: { compiled: [], skipped: [] },
    warnings: [],
    obstacles: [],
    hasAfterRestoreHooks: false,
  });
  const source = `${TIER}
    function sumOfSquares(n) { let s = 0; for (let i = 1; i <= n; i++) s += i * i; return s; }
    function main(p) { return p.probe ? { turbofan: tier(sumOfSquares) } : { sum: sumOfSquares(p.n) } }`;
  expect(await guest.load({ "sum.js": source })).toEqual({ type: "loaded", handler: "main", style: "openwhisk" });
  await guest.warmUp({ n: 100 });
  expect((await guest.snapshot()).jit).toEqual({
    compiled: ["sumOfSquares", "main"],
    skipped: [{ name: "tier", reason: "no warm-up call reached it" }],
  });
  expect(await guest.call({ probe: true })).toEqual({ turbofan: true });
  expect(await guest.invoke({ n: 1000 })).toMatchObject({ value: { sum: 333_833_500 }, pending: false });
  expect(guest.logs).toBe("");
});

const KINDS = `
  class Shape {
    constructor(n) { this.n = n }
    area() { return this.#square() }
    #square() { return this.n * this.n }
    get side() { return this.n }
    static of(n) { return new Shape(n) }
    twice = () => this.n * 2;
  }
  const tools = { add(a, b) { return a + b }, negate: (a) => -a };
  function* count(n) { for (let i = 0; i < n; i++) yield i }
  exports.main = async function ({ n = 0 }, scale = (x) => x * 3) {
    function nested(x) { return x + n }
    const arrow = (x) => nested(x) + 1;
    const shape = Shape.of(n);
    const list = [...count(n)].map((x) => arrow(scale(x)));
    return { total: tools.add(shape.area(), tools.negate(shape.side)) + shape.twice() + list.at(-1) };
  };`;

test("functions of every kind are compiled, and answer as before", async () => {
  const guest = await loaded(KINDS);
  await guest.warmUp({ n: 4 });
  const { jit } = await guest.snapshot();
  expect(jit.skipped).toEqual([]);
  expect(jit.compiled.sort()).toEqual(
    ["Shape", "Shape.area", "Shape.#square", "get Shape.side", "Shape.of", "twice", "tools.add", "tools.negate"]
      .concat("count", "main", "scale", "nested", "arrow", "anonymous (index.js:16)")
      .sort(),
  );
  expect(await guest.call({ n: 4 })).toEqual({ total: 34 });
  expect(await guest.call({ n: 2.5 })).toEqual({ total: 18.25 });
});

test("a closure made after the restore is already compiled, and its maker stays so", async () => {
  const guest = await loaded(`${TIER}
    function make(k) { return (x) => x * k }
    exports.main = (p) => { const f = make(p.k); const y = f(2); return p.probe ? { tiers: [tier(f), tier(make)] } : { y } }`);
  await guest.warmUp({ k: 1 });
  await guest.snapshot();
  expect(await guest.call({ k: 5, probe: true })).toEqual({ tiers: [true, true] });
});

test("closures in a hot loop are not allocated, and none is kept after the snapshot", async () => {
  const guest = await loaded(`
    const v8 = require("v8");
    v8.setFlagsFromString("--expose-gc");
    const gc = require("vm").runInNewContext("gc");
    function hot(n) { let s = 0; for (let i = 0; i < n; i++) { const step = (x) => x & 7; s += step(i) } return s }
    const made = [];
    function make() { const closure = () => made; made.push(new WeakRef(closure)) }
    exports.main = (p) => {
      if (p.survivors) { gc(); return { alive: made.filter((ref) => ref.deref()).length, of: made.length } }
      make();
      const profiler = new v8.GCProfiler();
      profiler.start();
      hot(p.n);
      return { collections: profiler.stop().statistics.length };
    }`);
  await guest.warmUp({ n: 50 });
  await guest.snapshot();
  expect(await guest.call({ n: 20_000_000 })).toEqual({ collections: 0 });
  expect(await guest.call({ survivors: true })).toEqual({ alive: 0, of: 4 });
});

test("a function that loses its code after the restore is compiled again by V8", async () => {
  const guest = await loaded(`${TIER}
    function add(a, b) { return a + b }
    const call = Reflect.apply.bind(null, add, null);
    exports.main = async (p) => {
      call([p.a, p.a]);
      const tiers = p.probe ? [tier(add)] : [];
      for (let round = 0; p.probe && round < 500 && !tier(add); round++) {
        for (let i = 0; i < 1e5; i++) call([p.a, i]);
        await new Promise((done) => setTimeout(done, 10));
      }
      return { tiers: [...tiers, tier(add)] };
    }`);
  await guest.warmUp({ a: 1 });
  await guest.snapshot();
  expect(await guest.call({ a: 0.5, probe: true })).toEqual({ tiers: [false, true] });
});

test("values that V8 cannot compile are left alone", async () => {
  const guest = await loaded(`
    const odd = { a() {}, b() {}, c() {}, ...{ a: Math.max, b: new Proxy(Math.min, {}), c: 7 } };
    function long(x) { ${"x = (x * 3 + 1) % 1009;".repeat(12_000)} return x }
    exports.main = () => ({ most: odd.a(1, 2), long: long(1) > -1 })`);
  await guest.warmUp({});
  const { jit } = await guest.snapshot();
  expect(jit.compiled).toEqual(["main"]);
  expect(jit.skipped).toContainEqual({ name: "long", reason: expect.stringContaining("declined") });
});

test("nothing is forced without a clean sample, without time, or with JIT off", async () => {
  const source = "exports.main = () => ({ one: 1 })";
  const unwarmed = await loaded(source);
  expect((await unwarmed.snapshot()).jit.skipped).toEqual([
    { name: "main", reason: "there was no clean warm-up call" },
  ]);

  const hurried = await loaded(source);
  await hurried.call();
  await hurried.ask({ type: "optimize", profiles: [], budgetMs: 0 });
  expect((await hurried.snapshot()).jit.skipped).toEqual([{ name: "main", reason: "the time for compiling ran out" }]);

  const off = await loaded(source, { jit: false });
  await off.warmUp({});
  expect((await off.snapshot()).jit).toEqual({ compiled: [], skipped: [] });
});

test("user code has no V8 intrinsics and no gc", async () => {
  const guest = await loaded(
    `exports.main = () => { try { eval("%CollectGarbage(0)") } catch (e) { return [e.name, typeof gc] } }`,
  );
  await guest.snapshot();
  expect(await guest.call()).toEqual(["SyntaxError", "undefined"]);
});

test("the baseline compiler starts only once a clone has served several calls", async () => {
  const guest = await loaded(
    `const { setFlagsFromString } = require("v8"); setFlagsFromString("--allow-natives-syntax");
    // On another thread, the code may not be ready by the end of the call.
    setFlagsFromString("--no-concurrent-sparkplug");
    const isBaseline = new Function("f", "return %ActiveTierIsSparkplug(f)");
    const neverOptimize = new Function("f", "%NeverOptimizeFunction(f)");
    let made = 0;
    exports.main = () => {
      const long = new Function("n", "n += " + made++ + ";" + "n = n * 3 % 7;".repeat(1000) + "return n");
      neverOptimize(long);
      for (let i = 0; i < 100; i++) long(i);
      return [isBaseline(long)];
    }`,
    { jit: false },
  );
  for (let call = 0; call < 12; call++) expect(await guest.call({}, { warmup: true })).toEqual([false]);
  await guest.snapshot();
  const tiers = [];
  for (let call = 0; call < 12; call++) tiers.push(...(await guest.call()));
  expect([tiers[0], tiers.at(-1)]).toEqual([false, true]);
});
