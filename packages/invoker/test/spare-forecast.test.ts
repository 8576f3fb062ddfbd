import { expect, test } from "vitest";
import { SpareForecast } from "../src/spare-forecast.ts";

const IDLE_MS = 600_000;

function after(startTimes) {
  const demand = new SpareForecast();
  for (const now of startTimes) {
    demand.noteUse(now, IDLE_MS);
    demand.noteStart(now);
  }
  return demand;
}

test("spares rise with a burst, decay, and fall to zero when the function idles", () => {
  const demand = after([0, 1, 2, 3, 4, 5, 6, 7]);
  expect([10, 30_007, 300_000, IDLE_MS + 8].map((now) => demand.spares(now, 0))).toEqual([8, 4, 1, 0]);
});

test("calls far apart need one spare, warm clones stand in for the rest, and there is a ceiling", () => {
  expect(new SpareForecast().spares(0, 0)).toBe(0);
  expect(after([0, 2000, 4000, 6000]).spares(6000, 0)).toBe(1);
  expect(after([0, 1, 2, 3, 4]).spares(4, 3)).toBe(2);
  expect(after(Array(100).fill(0)).spares(0, 0)).toBe(16);
});
