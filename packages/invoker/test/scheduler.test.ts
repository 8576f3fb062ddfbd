import { FwError } from "@fireworks/core";
import { pino } from "pino";
import { expect, onTestFinished, test, vi } from "vitest";
import { soon } from "../../../test/support/soon.ts";
import { SuspectTemplate } from "../src/clone-source.ts";
import { Pool } from "../src/pool.ts";
import { Scheduler } from "../src/scheduler.ts";

const PATIENCE_MS = 30_000;

/** A scheduler with room for `room` clones, over clones that are only counted. */
function bench(room, idleMs = 60_000, seatPatienceMs = 60_000) {
  const log = pino({ level: "silent" });
  const clones = { alive: 0, most: 0, made: 0, templates: 0 };
  async function newClone() {
    clones.most = Math.max(clones.most, ++clones.alive);
    const agent = { isAlive: true, ended: new Promise(() => {}) };
    return { id: ++clones.made, agent, [Symbol.asyncDispose]: async () => void clones.alive-- };
  }
  const makeTemplate =
    ({ source }) =>
    async () => {
      clones.templates++;
      await new Promise(setImmediate);
      if (source.isBroken) throw new FwError("LOAD_FAILED", "It does not load.");
      source.template = {};
      return { clone: await newClone() };
    };
  const scheduler = new Scheduler({
    budgetMb: room * 100,
    overheadMb: 0,
    queueLength: 1000,
    idleMs,
    parallelStarts: 4,
    seatPatienceMs,
    log,
    onChange() {},
    // The calls that wait are given any failure.
    onTemplateMissing: (lacking) => scheduler.withRoom(lacking, {}, PATIENCE_MS, makeTemplate(lacking)).catch(() => {}),
  });
  onTestFinished(() => scheduler[Symbol.asyncDispose]());
  const pool = (version = {}, fault?: Error) =>
    new Pool({
      version: { name: "f", size: { memoryMb: 100 }, spares: 0, fresh: false, ...version },
      template: {},
      concurrency: version.concurrency ?? 1,
      templateFor() {
        return this.template;
      },
      rehearse: async () => {},
      restore: () => (fault ? Promise.reject(fault) : newClone()),
    });
  const call = async (from, secrets = {}) => {
    const pooled = await scheduler.acquire(from, secrets, PATIENCE_MS);
    const served = `${pooled.kind} ${pooled.clone.id}`;
    await new Promise(setImmediate);
    scheduler.release(pooled, "used");
    return served;
  };
  return { scheduler, clones, pool, call };
}

test("a clone is reused until it has idled out", async () => {
  const { clones, pool, call } = bench(4, 20);
  const f = pool();
  expect([await call(f), await call(f)]).toEqual(["snapshot 1", "warm 1"]);
  await soon(() => expect(clones.alive).toBe(0));
});

test("a fresh function never sees a clone twice, and its spare is replaced", async () => {
  const { scheduler, pool, call } = bench(4);
  const f = pool({ fresh: true, spares: 1 });
  expect(await call(f)).toBe("snapshot 1");
  await soon(() => expect(scheduler.state().pools[0].idle).toMatchObject([{ kind: "spare" }]));
  expect(await call(f)).toBe("spare 2");
});

test("without --spares, spares follow a burst and go when the function idles", async () => {
  const { clones, pool, call } = bench(10);
  const f = pool({ fresh: true, spares: undefined });
  f.forecast.noteUse(performance.now(), 3_600_000);
  await Promise.all([call(f), call(f), call(f)]);
  await soon(() => expect(f.countIdle("spare")).toBe(3));
  f.forecast.noteUse(performance.now(), 0);
  await soon(() => expect(clones.alive).toBe(0));
});

test("a spare whose rehearsal fails is not kept", async () => {
  const { clones, pool, call } = bench(4);
  const f = pool({ fresh: true, spares: 1 });
  f.source.rehearse = () => Promise.reject(new Error("no answer"));
  await call(f);
  await soon(() => expect(clones).toMatchObject({ alive: 0, made: 2 }));
});

test("the budget holds across functions, and every call is served", async () => {
  const { clones, pool, call } = bench(3);
  const pools = [pool(), pool({ fresh: true }), pool({ spares: 2 }), pool()];
  await Promise.all(Array.from({ length: 60 }, (_, index) => call(pools[index % pools.length])));
  expect(clones.most).toBe(3);
});

test("a function whose calls keep coming makes way for another namespace's, and for another function's", async () => {
  const { pool, call } = bench(4);
  const order = [];
  const note = (from, label) => call(from).then(() => order.push(label));
  const [busy, sibling, other] = [pool({ namespace: "a" }), pool({ namespace: "a" }), pool({ namespace: "b" })];
  const many = (from, label, length) => Array.from({ length }, () => note(from, label));
  await Promise.all([
    ...many(busy, "busy", 20),
    note(sibling, "sibling"),
    ...many(busy, "busy", 200),
    ...many(other, "other", 20),
  ]);
  expect(order.indexOf("sibling")).toBeLessThan(60);
  expect(order.lastIndexOf("other")).toBeLessThan(80);
});

test("max-clones bounds one function", async () => {
  const { clones, pool, call } = bench(10);
  const f = pool({ maxClones: 2, spares: 5 });
  await Promise.all(Array.from({ length: 10 }, () => call(f)));
  expect(clones.most).toBe(2);
});

test("calls that wait behind max-clones are reported as waiting, and as needing no memory", async () => {
  const { scheduler, pool } = bench(10);
  const f = pool({ maxClones: 1 });
  const held = await scheduler.acquire(f, {}, PATIENCE_MS);
  for (const _ of [1, 2, 3]) scheduler.acquire(f, {}, PATIENCE_MS).catch(() => {});
  expect(scheduler.state()).toMatchObject({ activeMb: 100, pools: [{ maxClones: 1, busy: 1, waiting: 3 }] });
  expect(scheduler.state(f, held).pools).toMatchObject([{ busy: 1, waiting: 2, idle: [] }]);
});

test("a clone that is about to be given back is reported as idle, and no longer as busy", async () => {
  const { scheduler, pool } = bench(10);
  const f = pool({ maxClones: 1 });
  const held = await scheduler.acquire(f, {}, PATIENCE_MS);
  expect(scheduler.state(f, held)).toMatchObject({ activeMb: 0, pools: [{ busy: 0, idle: [{ kind: "warm" }] }] });
});

test.for([
  ["behind max-clones", 10, { maxClones: 1 }],
  ["for memory", 1, {}],
])("a call that has waited a while %s is stuck, and can be withdrawn", async ([, room, version]) => {
  vi.useFakeTimers({ toFake: ["performance"] });
  onTestFinished(() => vi.useRealTimers());
  const { scheduler, pool } = bench(room);
  const f = pool({ id: "f", ...version });
  const held = await scheduler.acquire(f, {}, PATIENCE_MS);
  const old = scheduler.acquire(f, {}, PATIENCE_MS, { depth: 0 });
  vi.advanceTimersByTime(1000);
  const recent = scheduler.acquire(f, {}, PATIENCE_MS, { depth: 0 });
  expect(scheduler.state().pools).toMatchObject([{ waiting: 2, stuck: 1 }]);

  scheduler.withdrawStuck("f", new Error("moved"));
  scheduler.withdrawStuck("f", new Error("moved too"));
  await expect(old).rejects.toThrow("moved");
  expect(scheduler.state()).toMatchObject({ queued: 1, pools: [{ waiting: 1, stuck: 0 }] });
  scheduler.release(held, "used");
  expect(await recent).toBe(held);
});

test("calls that wait only for their clones to start are not stuck", () => {
  vi.useFakeTimers({ toFake: ["performance"] });
  onTestFinished(() => vi.useRealTimers());
  const { scheduler, pool } = bench(10);
  const f = pool();
  for (let count = 0; count < 8; count++) scheduler.acquire(f, {}, PATIENCE_MS, { depth: 0 }).catch(() => {});
  vi.advanceTimersByTime(1000);
  expect(scheduler.state().pools).toMatchObject([{ waiting: 8, stuck: 0 }]);
});

test.for([{}, { maxClones: 1 }])(
  "calls that wait for their own calls never deadlock a full host %j",
  async (version) => {
    const { scheduler, clones, pool } = bench(2);
    const pools = [pool(version), pool(version)];
    async function nest(depth) {
      const pooled = await scheduler.acquire(pools[depth % 2], {}, PATIENCE_MS, { depth });
      if (depth < 4) await Promise.all([nest(depth + 1), nest(depth + 1)]);
      scheduler.release(pooled, "used");
    }
    await Promise.all([nest(0), nest(0), nest(0)]);
    expect(clones.most).toBeLessThanOrEqual(2 + 4 + 1);
    await soon(() => expect(clones.alive).toBeLessThanOrEqual(2));
  },
);

test("an expected call finds its clone ready, and leaves no spare behind", async () => {
  const { scheduler, clones, pool, call } = bench(4);
  const f = pool({ fresh: true });
  scheduler.expect(f, {});
  await soon(() => expect(f.idle).toHaveLength(1));
  expect(await call(f)).toBe("spare 1");
  await soon(() => expect(clones).toMatchObject({ alive: 0, made: 1 }));
});

test("a clone that has seen an old secret is not used again", async () => {
  const { pool, call } = bench(4);
  const f = pool();
  expect([await call(f, { KEY: "a" }), await call(f, { KEY: "b" })]).toEqual(["snapshot 1", "snapshot 2"]);
});

test("a call is refused when it cannot fit, waits too long, or its clone fails, and memory comes back", async () => {
  const { scheduler, pool, call } = bench(1);
  await expect(call(pool({ size: { memoryMb: 101 } }))).rejects.toMatchObject({ code: "TOO_LARGE" });
  await expect(call(pool({}, new FwError("VMM_EXITED", "gone")))).rejects.toMatchObject({ code: "VMM_EXITED" });
  await scheduler.acquire(pool(), {}, PATIENCE_MS);
  await expect(scheduler.acquire(pool(), {}, 10)).rejects.toMatchObject({ code: "OVERLOADED" });
  expect(scheduler.state()).toMatchObject({ queued: 0, activeMb: 100, idleMb: 0 });
});

test("calls that find no template share the making of one, and its failure", async () => {
  const { clones, pool, call } = bench(4);
  const f = pool();
  Object.assign(f.source, { template: undefined, isBroken: true });
  const failed = await Promise.allSettled([call(f), call(f), call(f)]);
  expect(failed).toMatchObject(Array(3).fill({ reason: { code: "LOAD_FAILED" } }));
  expect(clones).toMatchObject({ templates: 1, made: 0 });

  f.source.isBroken = false;
  expect(await Promise.all([call(f), call(f), call(f)])).toContain("snapshot 1");
  expect(clones.templates).toBe(2);
});

test("a call whose restore makes the template suspect keeps its place while that is checked", async () => {
  const { clones, pool, call } = bench(4);
  const f = pool();
  f.source.restore = async () => {
    f.source.template = undefined;
    throw new SuspectTemplate("damaged");
  };
  expect([await call(f), clones.templates]).toEqual(["snapshot 1", 1]);
});

test("work that needs room waits for a busy clone, and then evicts it", async () => {
  const { scheduler, clones, pool } = bench(1);
  const held = await scheduler.acquire(pool(), {}, PATIENCE_MS);
  const deployed = pool();
  const work = vi.fn(async () => ({ clone: await deployed.source.restore() }));
  await expect(scheduler.withRoom(deployed, {}, 10, work)).rejects.toMatchObject({ code: "OVERLOADED" });
  const done = scheduler.withRoom(deployed, {}, PATIENCE_MS, work);
  expect(work).not.toHaveBeenCalled();
  scheduler.release(held, "used");
  await done;
  expect(clones).toMatchObject({ most: 1, made: 2 });
});

test.for([
  ["a full host", 1, {}],
  ["max-clones", 10, { maxClones: 1 }],
])("a nested call whose template has gone is not held up for ever by %s", async ([, room, version]) => {
  const { scheduler, pool } = bench(room);
  const f = pool(version);
  const outer = await scheduler.acquire(f, {}, PATIENCE_MS);
  f.source.template = undefined;
  const inner = await scheduler.acquire(f, {}, PATIENCE_MS, { depth: 1 });
  expect(inner.clone).not.toBe(outer.clone);
});

test("calls that wait share a clone up to its concurrency, and the next gets another", async () => {
  const { scheduler, clones, pool } = bench(4);
  const f = pool({ concurrency: 5 });
  const seated = await Promise.all(
    Array.from({ length: 6 }, async () => {
      const pooled = await scheduler.acquire(f, {}, PATIENCE_MS);
      scheduler.confirm(pooled, 0);
      return pooled;
    }),
  );
  expect([clones.made, f.freeSeats]).toEqual([2, 4]);
  for (const pooled of seated) scheduler.release(pooled, "used");
  expect([f.busy, f.idle.length]).toEqual([0, 2]);
});

test("a clone that computes gets no second call, and a broken one goes only with its last", async () => {
  const { scheduler, clones, pool } = bench(4, 60_000, 10);
  const f = pool({ concurrency: 5 });
  const computing = await scheduler.acquire(f, {}, PATIENCE_MS);
  expect((await scheduler.acquire(f, {}, PATIENCE_MS)).clone.id).toBe(2);

  scheduler.confirm(computing, 0);
  expect(await scheduler.acquire(f, {}, PATIENCE_MS)).toBe(computing);
  scheduler.confirm(computing, 0);
  scheduler.release(computing, "broken");
  expect([clones.alive, f.freeSeats]).toEqual([2, 4]);
  scheduler.release(computing, "used");
  await soon(() => expect([clones.alive, f.leaving]).toEqual([1, 0]));
});

test("calls that only pass through the queue of a shared clone leave its spare a spare", async () => {
  const { scheduler, clones, pool } = bench(8);
  const f = pool({ concurrency: 50, spares: 1 });
  const first = await scheduler.acquire(f, {}, PATIENCE_MS);
  const waiting = scheduler.acquire(f, {}, PATIENCE_MS);
  f.wantsSpares = true;
  await soon(() => expect(f.idle.map(({ kind }) => kind)).toEqual(["spare"]));
  scheduler.confirm(first, 0);
  expect([await waiting, clones.made]).toEqual([first, 2]);
});
