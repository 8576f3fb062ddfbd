import { FwError, LIMITS } from "@fireworks/core";
import { pino } from "pino";
import { expect, onTestFinished, test, vi } from "vitest";
import { soon } from "../../../test/support/soon.ts";
import { createParts } from "../src/parts.ts";

const VERSION = { id: "f", name: "f", size: { memoryMb: 100 }, secrets: [{ name: "KEY" }], spares: 1, maxClones: 1 };
const never = () => new Promise(() => {});

/** An invoker with one function, whose clones do nothing. */
function bench() {
  const store = {
    releases: { get: async (id) => (id === VERSION.id ? { version: VERSION } : undefined) },
    secrets: { reveal: async () => ({}) },
  };
  const agent = { isAlive: true, ended: never(), send() {}, expect: never };
  const clone = async () => ({ agent, mapPages: never, [Symbol.asyncDispose]: async () => {} });
  const templates = { sandbox: { overheadMb: 0, isBoundary: true }, find: async () => ({ report: {}, clone }) };
  const settings = { memoryBudgetMb: 1000, idleMs: 60_000, limits: { queueLength: 1000 } };
  const options = { settings, store, templates, log: pino({ level: "silent" }), onWorkFrom() {} };
  const parts = createParts(options, { residentMb() {}, announceSoon() {} });
  const runner = parts.runner;
  const ending = Promise.withResolvers();
  onTestFinished(() => {
    ending.resolve(false);
    return parts[Symbol.asyncDispose]();
  });
  /** By default the call keeps its clone until the test ends. */
  const run = (fields = {}, mayStart = () => ending.promise) =>
    runner.run({ versionId: VERSION.id, facts: { memoryMb: 100, acceptedAt: 0 }, depth: 0, ...fields }, mayStart);
  return { runner, store, run, ended: ending.promise };
}

test("a clone is not reported idle while the call that will take it waits for its secrets", async () => {
  const { runner, store, run, ended } = bench();
  await run({}, async () => false);
  expect(runner.state()).toMatchObject({ idleMb: 100, pools: [{ busy: 0, idle: [{ kind: "spare" }] }] });

  const secrets = Promise.withResolvers();
  store.secrets.reveal = () => secrets.promise;
  const mayStart = vi.fn(() => ended);
  run({}, mayStart);
  const taken = { activeMb: 100, idleMb: 0, pools: [{ busy: 1, waiting: 0, idle: [] }] };
  expect(runner.state()).toMatchObject(taken);
  secrets.resolve({});
  await soon(() => expect(mayStart).toHaveBeenCalled());
  expect(runner.state()).toMatchObject(taken);
});

test("a call's memory is reported while its version is looked up, and not once it has been refused", async () => {
  const { runner, run } = bench();
  const refused = run({ versionId: "deleted" }, async () => true);
  expect(runner.state().activeMb).toBe(100);
  expect(await refused).toMatchObject({ outcome: { failure: { code: "NOT_FOUND" } }, state: { activeMb: 0 } });
});

test("the state that comes with a refusal takes in the calls that were read while it was journalled", async () => {
  const { run } = bench();
  const refused = await run({ versionId: "deleted" }, async () => {
    run();
    return true;
  });
  expect(refused.state.activeMb).toBe(100);
});

test("a stuck call that is told to move never asks to start, and takes its wait so far along", async () => {
  vi.useFakeTimers({ toFake: ["performance"] });
  onTestFinished(() => vi.useRealTimers());
  const { runner, run } = bench();
  run();
  const mayStart = vi.fn();
  const moved = run({ waitedMs: 500 }, mayStart);
  await new Promise(setImmediate);
  vi.advanceTimersByTime(2000);
  runner.obey({ type: "move", versionId: VERSION.id, to: "other" });
  expect(await moved).toEqual({ to: "other", waitedMs: 2500 });
  expect(mayStart).not.toHaveBeenCalled();
});

test("a call that has used up its patience on other invokers does not wait again", async () => {
  const { run } = bench();
  run();
  const refused = await run({ waitedMs: LIMITS.queueMs }, async () => true);
  expect(refused.outcome.failure.code).toBe("OVERLOADED");
});

test("an asynchronous call waits out a full disk on any bus, and one whose caller waits is refused", async () => {
  const { store, run } = bench();
  const { get } = store.releases;
  store.releases.get = () => Promise.reject(new FwError("DISK_FULL", "The disk is full."));
  expect((await run({}, async () => true)).outcome.failure.code).toBe("DISK_FULL");
  const asynchronous = run({ facts: { memoryMb: 100, acceptedAt: 0, inputShape: {} } }, async () => {
    expect(store.releases.get).toBe(get);
    return false;
  });
  await new Promise(setImmediate);
  store.releases.get = get;
  expect(await asynchronous).toBeUndefined();
});
