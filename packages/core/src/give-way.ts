import { setImmediate as nextTurn } from "node:timers/promises";

let lastInLine: Promise<void> = Promise.resolve();

/**
 * For work whose length grows with a tenant's input, to call every few milliseconds. One such piece of work goes on in
 * each turn of the event loop, so that other callers are served in between, however many of them are under way.
 */
export function giveWay(): Promise<void> {
  lastInLine = lastInLine.then(() => nextTurn());
  return lastInLine;
}

const SHORT_CHARS = 4096;
const SHORT_TEXTS_AT_ONCE = 50;

/** For a loop that reads or writes many texts, most of them short. */
export async function giveWayNowAndThen(index: number, text: string): Promise<void> {
  if (text.length > SHORT_CHARS || (index + 1) % SHORT_TEXTS_AT_ONCE === 0) await giveWay();
}
