import * as fc from "fast-check";
import { expect, test } from "vitest";
import { soon } from "../../../test/support/soon.ts";
import { createBatcher } from "../src/batchers.ts";
import { Flow } from "../src/flow.ts";

const chunk = (first, span, more = {}) => ({
  first,
  span,
  parts: [{ key: `${first}`, skip: 0, count: span }],
  ...more,
});
const range = (from, to) => Array.from({ length: to - from }, (_, index) => from + index);
/** An object's key is the number of its first frame. */
const framesOf = ({ parts }) => parts.flatMap(({ key, skip, count }) => range(+key + skip, +key + skip + count));

/** A video in uneven chunks, which arrive in any order. */
const shuffledChunks = fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 1, maxLength: 8 }).chain((spans) => {
  let first = 0;
  const chunks = spans.map((span) => {
    first += span;
    return chunk(first - span, span, { cuts: range(first - span, first).filter((frame) => frame % 7 === 6) });
  });
  return fc.shuffledSubarray(chunks, { minLength: chunks.length });
});
const lengthOf = (chunks) => chunks.reduce((sum, { span }) => sum + span, 0);
const check = (...given) => fc.assert(fc.property(...given), { seed: 1, numRuns: 200 });

test.for([
  [{}, () => 0],
  [{ frames: 4 }, (frame) => Math.floor(frame / 4)],
  [{ by: "scene" }, (frame) => Math.floor((frame + 1) / 7)],
])("an ordered gather by %j gives every frame once, in order and in its group", ([grouping, groupOf]) =>
  check(shuffledChunks, (chunks) => {
    const gather = createBatcher("ordered_gather", grouping);
    const groups = [...chunks.flatMap((one) => gather.accept(0, one)), ...gather.finish()];
    expect(groups.map(([event]) => framesOf(event))).toEqual(
      Object.values(Object.groupBy(range(0, lengthOf(chunks)), groupOf)),
    );
  }),
);

test("a pair has the same frames of both inputs, up to the end of the shorter", () =>
  check(shuffledChunks, shuffledChunks, (ones, others) => {
    const pair = createBatcher("pair", {});
    const arrivals = range(0, 8).flatMap((at) => [ones, others].map((chunks, input) => [input, chunks[at]]));
    const pairs = arrivals.flatMap(([input, event]) => (event ? pair.accept(input, event) : []));
    expect(pairs.map(([one]) => framesOf(one))).toEqual(pairs.map(([, other]) => framesOf(other)));
    expect(pairs.flatMap(([one]) => framesOf(one)).sort((one, other) => one - other)).toEqual(
      range(0, Math.min(lengthOf(ones), lengthOf(others))),
    );
  }));

test("a split cuts one event at once", () => {
  const pieces = createBatcher("split", { frames: 2 }).accept(0, chunk(10, 5));
  expect(pieces.map(([event]) => framesOf(event))).toEqual([[10, 11], [12, 13], [14]]);
});

test("a chunk goes through every stage while an earlier one is still in the first", async () => {
  const node = (name, source, delivery = "one_to_one") => ({ name, sources: [source], delivery, group: {} });
  const nodes = [node("a", "input_0"), node("b", "a"), node("all", "b", "ordered_gather")];
  const slow = Promise.withResolvers();
  const ran = [];
  const output = [];
  async function runStage({ name }, _depth, [event]) {
    if (name === "a" && event.first === 0) await slow.promise;
    ran.push(`${name} ${event.first}`);
    return event;
  }
  const flow = new Flow({ nodes, last: "all" }, { runStage, onOutput: (event) => output.push(framesOf(event)) });
  for (const first of [0, 2]) flow.emit("input_0", chunk(first, 2));
  flow.endInputs();
  await soon(() => expect(ran).toEqual(["a 2", "b 2"]));
  slow.resolve();
  await flow.ended;
  expect([output, flow.framesDone]).toEqual([[[0, 1, 2, 3]], 4]);
});
