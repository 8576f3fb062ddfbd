import * as fc from "fast-check";
import { expect, test } from "vitest";
import { memberAddress, ranksByHost } from "../src/addresses.ts";
import { planJob } from "../src/index.ts";

const version = { id: "v", size: { memoryMb: 90 } };
const invoker = (id, room, { busy = 0, address = `10.0.0.${room}` } = {}) => ({
  ...{ id, address, overheadMb: 10 },
  ...{ budgetMb: 100 * room, activeMb: 100 * busy },
});
const spread = (...given) => planJob(...given).hosts.map(({ invokerId, members }) => `${invokerId}:${members}`);
const refusal = (code) => expect.objectContaining({ code });

test("a job takes as few hosts as it can", () => {
  const invokers = [invoker("small", 2), invoker("large", 5), invoker("busy", 9, { busy: 6 })];
  expect(spread(version, 5, invokers)).toEqual(["large:5"]);
  expect(spread(version, 9, invokers)).toEqual(["large:5", "busy:3", "small:1"]);
  expect(spread({ ...version, maxClones: 2 }, 4, invokers)).toEqual(["small:2", "large:2"]);
});

test("a refusal tells a job that never fits from one that does not fit now", () => {
  const invokers = [invoker("one", 4, { busy: 1 }), invoker("other", 4)];
  expect(() => planJob(version, 8, invokers)).toThrow(refusal("OVERLOADED"));
  expect(() => planJob(version, 9, invokers)).toThrow("the invokers can hold 8");
  expect(() => planJob(version, 1, [])).toThrow(refusal("UNAVAILABLE"));
});

test("an invoker with no address holds a job alone or not at all", () => {
  const invokers = [{ ...invoker("alone", 4), address: undefined }, invoker("one", 3), invoker("other", 2)];
  expect(spread(version, 4, invokers)).toEqual(["alone:4"]);
  expect(spread(version, 5, invokers)).toEqual(["one:3", "other:2"]);
  expect(() => planJob(version, 6, invokers)).toThrow(refusal("TOO_LARGE"));
});

test("every member has a place within its host's room, and an address of its own", async () => {
  const rooms = fc.array(fc.integer({ min: 1, max: 250 }), { minLength: 1, maxLength: 6 });
  const fits = fc.property(rooms, fc.nat(), (sizes, draw) => {
    const size = 1 + (draw % sizes.reduce((sum, room) => sum + room));
    const plan = planJob(
      version,
      size,
      sizes.map((room, id) => invoker(id, room)),
    );
    expect(plan.hosts.filter(({ invokerId, members }) => members > sizes[invokerId])).toEqual([]);
    expect(new Set(ranksByHost(plan).flat().map(memberAddress)).size).toBe(size);
  });
  await fc.assert(fits, { seed: 1, numRuns: 100 });
});
