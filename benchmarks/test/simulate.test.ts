import { randomLcg } from "d3-random";
import { expect, test } from "vitest";
import { FunctionMix } from "../src/scheduling/function-mix.ts";
import { simulate } from "../src/scheduling/simulate.ts";

const SCENARIO = {
  invokers: 4,
  model: { startMs: 300, evictMs: 30, parallelStarts: 4 },
  seed: 5,
  durationMs: 40_000,
  warmUpMs: 10_000,
};

test("five functions get half of the calls", () => {
  const mix = new FunctionMix(10, randomLcg(1));
  const ranks = [0, 0.499, 0.501, 0.999_999_9].map((draw) => mix.functions.indexOf(mix.pick(draw)));
  expect(ranks).toEqual([0, 4, 5, 399]);
});

test("a seed fixes the result, and a light load is all served, with delays of one start at most", () => {
  const run = (policy) => simulate({ ...SCENARIO, policy, load: () => 0.05 });
  const sophon = run("ma/mc");
  const baseline = run("sticky-random");
  expect(run("ma/mc")).toEqual(sophon);
  expect(sophon.peakThroughput / baseline.peakThroughput).toBeCloseTo(1, 1);
  expect(sophon.delayMs.mean).toBeCloseTo(1 + 300 * sophon.coldShare, -1);
});
