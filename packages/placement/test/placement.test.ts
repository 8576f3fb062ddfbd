import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Placement } from "../src/index.ts";
import { firstInStickyOrder } from "../src/sticky-order.ts";

const F = { versionId: "f", key: "guest/f", memoryMb: 100 };
const pool = (versionId, idleSeconds = []) => ({
  ...{ versionId, costMb: 100, hasSnapshot: true, busy: 0, waiting: 0, stuck: 0 },
  idle: idleSeconds.map((seconds) => ({ kind: "warm", idleMs: seconds * 1000 })),
});

function report(id, { pools = [], ...fields } = {}) {
  const idleMb = 100 * pools.flatMap(({ idle }) => idle).length;
  return {
    id,
    session: 0,
    sequence: 0,
    readUpTo: 0,
    hasAllPools: true,
    budgetMb: 400,
    overheadMb: 0,
    activeMb: 0,
    idleMb,
    pools,
    ...fields,
  };
}

function cluster(reports, policy = "ma/mc") {
  const placement = new Placement(policy);
  for (const one of reports) placement.update(one, 0);
  const next = (count) => Array.from({ length: count }, () => placement.place(F, 0)?.invokerId);
  return { placement, next };
}

test("idle clones come first, on the host with most memory free; then a snapshot; then any host with room", () => {
  const { next } = cluster([
    report("bare"),
    report("snapshot", { pools: [pool("f")], activeMb: 300 }),
    report("tight", { pools: [pool("f", [1])], activeMb: 300 }),
    report("roomy", { pools: [pool("f", [1])], activeMb: 300, budgetMb: 450 }),
  ]);
  expect(next(4)).toEqual(["roomy", "tight", "snapshot", "bare"]);
});

test("a new clone goes where eviction costs least, which is not where most is available", () => {
  const reports = [
    report("recent", { pools: [pool("g", [1, 1, 1, 2])] }),
    report("stale", { pools: [pool("g", [1, 30])], activeMb: 200 }),
  ];
  expect([cluster(reports).next(1), cluster(reports, "ma/ma").next(1)]).toEqual([["stale"], ["recent"]]);
  expect(cluster([...reports, report("free", { activeMb: 300 })]).next(1)).toEqual(["free"]);
});

test("a host where the function has all the clones that it may is passed over", () => {
  const capped = report("capped", { pools: [{ ...pool("f"), maxClones: 1, busy: 1 }] });
  expect(cluster([capped, report("other", { pools: [pool("f")], activeMb: 300 })]).next(1)).toEqual(["other"]);
});

test("a host whose only clone is still starting as a spare is chosen before one whose only clone is in use", () => {
  const { next } = cluster([
    report("in use", { pools: [{ ...pool("f"), maxClones: 1, busy: 1 }], activeMb: 100 }),
    report("starting", { pools: [{ ...pool("f"), maxClones: 1 }], activeMb: 400 }),
  ]);
  expect(next(1)).toEqual(["starting"]);
});

test("calls that no report has taken in yet count against max-clones", () => {
  const pools = [{ ...pool("f"), maxClones: 2 }];
  const { placement, next } = cluster([report("roomy", { pools, budgetMb: 9000 }), report("small", { pools })]);
  expect(next(2)).toEqual(["roomy", "roomy"]);
  placement.update(report("roomy", { pools, budgetMb: 9000, sequence: 1 }), 0);
  expect(next(2)).toEqual(["small", "small"]);
});

test("behind max-clones, calls join the shortest queue, whichever host has most memory", () => {
  const capped = (waiting) => [{ ...pool("f"), maxClones: 1, busy: 1, waiting }];
  const { next } = cluster([
    report("roomy", { pools: capped(2), activeMb: 100, budgetMb: 9000 }),
    report("small", { pools: capped(0), activeMb: 100 }),
  ]);
  expect(next(4)).toEqual(["small", "small", "roomy", "small"]);
});

test("calls that wait behind max-clones leave the host's memory to other functions", () => {
  const capped = { ...pool("f"), maxClones: 1, busy: 1 };
  const { placement, next } = cluster([report("a", { pools: [capped, pool("g")], activeMb: 100 })]);
  next(5);
  placement.update(report("b", { pools: [pool("g")], activeMb: 300 }), 0);
  expect(placement.place({ ...F, versionId: "g" }, 0).invokerId).toBe("a");
});

test("a clone is promised once, until a report that has taken in the call says otherwise", () => {
  const warm = { pools: [pool("f", [0])], activeMb: 100 };
  const { placement, next } = cluster([report("a", warm), report("b", { pools: [pool("f")], budgetMb: 9000 })]);
  placement.place(F, 0).sent(7);
  placement.update(report("a", { ...warm, sequence: 2, readUpTo: 7 }), 0);
  expect(next(1)).toEqual(["b"]);
  placement.update(report("a", { ...warm, sequence: 1, readUpTo: 8 }), 0);
  expect(next(1)).toEqual(["b"]);
  placement.update(report("a", { ...warm, sequence: 3, readUpTo: 8, hasAllPools: false }), 0);
  expect(next(1)).toEqual(["a"]);
});

test("a full cluster spreads its queue, and a host that has gone gets nothing", () => {
  const { placement, next } = cluster(
    ["a", "b", "c"].map((id) => report(id, { pools: [pool("f", id === "c" ? [0] : [])], activeMb: 400 })),
  );
  placement.remove("c");
  expect(next(4).sort()).toEqual(["a", "a", "b", "b"]);
  for (const id of ["a", "b"]) placement.remove(id);
  expect(next(1)).toEqual([undefined]);
});

test("stuck calls move to idle clones and then to room for new ones, and no more than can start at once", () => {
  const capped = { ...pool("f"), maxClones: 1, busy: 1 };
  const source = report("source", { pools: [{ ...capped, waiting: 5, stuck: 5 }] });
  const { placement } = cluster([
    source,
    report("idle", { pools: [{ ...pool("f", [1]), maxClones: 1 }], activeMb: 300 }),
    report("room", { pools: [{ ...pool("f"), maxClones: 1 }] }),
    report("capped", { pools: [capped] }),
    report("full", { pools: [pool("f")], activeMb: 400 }),
    report("no snapshot"),
  ]);
  expect(placement.planMoves(source, 0)).toEqual([
    { versionId: "f", from: "source", to: "idle" },
    { versionId: "f", from: "source", to: "room" },
  ]);
  expect(placement.planMoves(source, 0)).toEqual([]);
});

test("only stuck calls move, never to their own host, and room that a move did not use is offered again", () => {
  const source = report("source", { pools: [{ ...pool("f", [0]), waiting: 3, stuck: 1 }], budgetMb: 9000 });
  const other = { pools: [{ ...pool("f"), maxClones: 2 }] };
  const { placement } = cluster([source, report("other", other)]);
  const destinations = () => placement.planMoves(source, 0).map(({ to }) => to);
  expect([destinations(), destinations(), destinations()]).toEqual([["other"], ["other"], []]);
  placement.update(report("other", { ...other, sequence: 1 }), 0);
  expect(destinations()).toEqual(["other"]);
});

test("among 1,000 hosts it finds the one warm clone, and looks at only 10 for a cold start", () => {
  let draws = 0;
  const placement = new Placement("ma/mc", () => (++draws * 0.618) % 1);
  for (let n = 0; n < 1000; n++) placement.update(report(`h${n}`, { pools: [pool("f", n === 617 ? [0] : [])] }), 0);
  expect(placement.place(F, 0).invokerId).toBe("h617");
  draws = 0;
  placement.place(F, 0);
  expect(draws).toBe(10);
});

test("sticky-random fills a function's home before it moves on, whatever is warm elsewhere", () => {
  const ids = ["a", "b", "c"];
  const [home] = cluster(
    ids.map((id) => report(id)),
    "sticky-random",
  ).next(1);
  const chosen = cluster(
    ids.map((id) => report(id, { pools: id === home ? [] : [pool("f", [0])] })),
    "sticky-random",
  ).next(5);
  expect(chosen.map((id) => id === home)).toEqual([true, true, true, true, false]);
});

test("the sticky order meets every host once", async () => {
  const property = fc.property(fc.integer({ min: 0, max: 60 }), fc.string(), (length, key) => {
    const [hosts, met] = [Array.from({ length }, (_, index) => index), []];
    firstInStickyOrder(hosts, key, (host) => !met.push(host));
    expect(met.sort((one, other) => one - other)).toEqual(hosts);
  });
  await fc.assert(property, { seed: 1 });
});

test.for(["ma/mc", "sticky-random"])("%s keeps a tenant's calls on the hosts that take tenants", (policy) => {
  const hosts = [report("emulated", { budgetMb: 4000 }), report("gvisor", { takesTenants: true })];
  const { placement } = cluster(hosts, policy);
  const next = () => placement.place({ ...F, isForTenant: true }, 0).invokerId;
  expect(Array.from({ length: 10 }, next)).toEqual(Array(10).fill("gvisor"));
  placement.remove("gvisor");
  expect(next()).toBe("emulated");
});
