import { setImmediate as turn } from "node:timers/promises";
import { expect, test } from "vitest";
import { FairTurns } from "../src/fair-turns.ts";

test("a namespace with many builds leaves a turn free, and few of them come before another's", async () => {
  const turns = new FairTurns(2);
  const begun = [];
  const ends = [];
  const build = (namespace) =>
    turns.run(namespace, () => {
      begun.push(namespace);
      return new Promise((resolve) => ends.push(resolve));
    });
  for (const namespace of "aaaaabbbbbc") build(namespace);
  await turn();
  expect(begun).toEqual(["a", "b"]);
  ends.shift()();
  await turn();
  expect(begun).toEqual(["a", "b", "c"]);
});
