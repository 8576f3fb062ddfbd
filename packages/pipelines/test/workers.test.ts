import { setImmediate as settle } from "node:timers/promises";
import { expect, test } from "vitest";
import { Pace } from "../src/schedule.ts";
import { Workers } from "../src/workers.ts";

/** Workers on a clock that the test moves. Each of `calls` ends when the test ends it. */
function scripted(count, schedule = "shortest") {
  const pace = new Pace(schedule);
  const calls = [];
  let now = 0;
  const workers = new Workers({ count, now: () => now, compare: (one, other) => pace.compare(one, other) });
  function run(first, depth = 0) {
    const attempt = () => calls[calls.push({ first, depth, ...Promise.withResolvers() }) - 1].promise;
    return workers.run({ node: `stage-${depth}`, first, depth, attempt });
  }
  async function pass(ms) {
    await settle();
    now += ms;
    workers.dispatch();
  }
  return { workers, calls, run, pass };
}

test.for([
  ["shortest", ["0 0", "25 0", "0 1", "25 1"]],
  ["streaming", ["0 1", "0 0", "25 1", "25 0"]],
])("%s has its order", async ([schedule, order]) => {
  const { calls, run, pass } = scripted(1, schedule);
  for (const first of [25, 0]) for (const depth of [1, 0]) run(first, depth);
  for (const started of [1, 2, 3, 4]) {
    await pass(1);
    expect(calls).toHaveLength(started);
    calls.at(-1).resolve();
  }
  expect(calls.map(({ first, depth }) => `${first} ${depth}`)).toEqual(order);
});

test.for([0, 1, 2])("straggler %i of three is covered once, and the first result stands", async (slow) => {
  const { workers, calls, run, pass } = scripted(4);
  const results = Promise.all([0, 1, 2].map((first) => run(first)));
  await pass(100);
  for (const call of calls) if (call.first !== slow) call.resolve("own");
  await pass(1000);
  expect(calls).toHaveLength(3);
  for (const ms of [200, 60_000]) await pass(ms);
  expect(calls.slice(3)).toMatchObject([{ first: slow }]);
  calls[3].resolve("cover");
  calls[slow].resolve("late");
  expect(await results).toEqual(["own", "own", "own"].with(slow, "cover"));
  expect(workers.attempts[slow].outcome).toBe("beaten");
});

test("a task fails for good at its third failure", async () => {
  const { calls, run, pass } = scripted(1);
  const result = run(0).catch((error) => error.message);
  for (const attempt of [0, 1, 2]) {
    await pass(5000);
    calls[attempt].reject(new Error(`failure ${attempt}`));
  }
  expect(await result).toBe("failure 2");
});

test("streaming lets a chunk in no earlier than playback needs it", () => {
  const streaming = new Pace("streaming");
  const shortest = new Pace("shortest");
  for (const pace of [streaming, shortest]) pace.noteOutput(0, 2000);
  // Played at 62 s, less one and a half times the slowest chunk so far.
  expect([streaming.dueAt(60_000), shortest.dueAt(60_000)]).toEqual([59_000, 0]);
  streaming.noteOutput(1000, 11_000);
  expect(streaming.dueAt(60_000)).toBe(47_000);
});
