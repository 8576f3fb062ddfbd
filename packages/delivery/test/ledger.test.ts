import { expect, test } from "vitest";
import { Ledger } from "../src/ledger.ts";

const INVOKE = { type: "invoke" };
const JOINED = { type: "joined" };
const FENCED = { type: "fenced" };
const started = (call) => ({ type: "started", call });

/** Each orphan as [its position, how far it got], when the topic is read from `from`. */
function orphansOf(messages, from = 0) {
  const ledger = new Ledger();
  const orphans = messages.flatMap((message, position) => (position < from ? [] : ledger.apply(message, position)));
  return orphans.map(({ position, started, record }) => [position, record ?? (started ? "started" : "waiting")]);
}

test.for([FENCED, JOINED])("%j frees each open call in the state that it had reached", (end) => {
  const calls = [INVOKE, INVOKE, INVOKE, INVOKE, started(2), started(3), started(4)];
  const messages = [
    JOINED,
    ...calls,
    { type: "finished", call: 3, record: "done" },
    { type: "settled", calls: [4] },
    end,
  ];
  expect(orphansOf(messages)).toEqual([
    [1, "waiting"],
    [2, "started"],
    [3, "done"],
  ]);
});

test("a start that comes after the fence counts for nothing, and a call that comes after it has no owner", () => {
  const messages = [JOINED, INVOKE, FENCED, started(1), INVOKE, JOINED, INVOKE];
  expect(orphansOf(messages)).toEqual([
    [1, "waiting"],
    [4, "waiting"],
  ]);
  expect(orphansOf(messages, 3)).toEqual([[4, "waiting"]]);
});
