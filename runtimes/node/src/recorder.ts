/** The global that annotated code calls as it creates each function. See annotator/node/sites.ts. */
import type { CLOSING, OPENING, RECORDER } from "@fireworks/core";
import { forgetFeedback } from "./natives.ts";

const GLOBAL_NAME: typeof RECORDER = "__fw";
const MARKS: [typeof OPENING, typeof CLOSING] = [" /*fw{*/", "/*}fw*/"];
const INSERTION = new RegExp(MARKS.map((mark) => RegExp.escape(mark)).join(".*?"), "g");

/** V8 compiles a site's only closure for that closure alone. From the second on, all of them share their code. */
const CLOSURES_PER_SITE = 2;

/** How many more values each site is to hand over. The last entry belongs to no site, and is always 0. */
let wanted: number[] = [0];
let onValue: (site: number, value: unknown) => void = () => {};

/** Readers for the entry file's top-level names, so that a handler need not be exported. */
export let declared: Record<string, () => unknown> = {};

function record<T>(site: number, value: T): T {
  if (wanted[site] !== 0) take(site, value);
  return value;
}

function take(site: number, value: unknown): void {
  (wanted[site] as number)--;
  onValue(site, value);
}

record.wants = (site: number): boolean => wanted[site] !== 0;
record.nameDefault = (target: object): object => Object.defineProperty(target, "name", { value: "default" });
record.declare = (readers: typeof declared): void => {
  declared = readers;
};

export const nativeToString = Function.prototype.toString;

export function installRecorder(): void {
  Object.defineProperty(globalThis, GLOBAL_NAME, { value: record });
  // Functions are sent as text to workers, `vm` and browsers, where there is no recorder.
  const { toString: withoutInsertions } = {
    toString(this: unknown): string {
      const text = nativeToString.call(this === withoutInsertions ? nativeToString : this);
      return text.includes(MARKS[0]) ? text.replace(INSERTION, "") : text;
    },
  };
  Function.prototype.toString = withoutInsertions;
}

export function startRecording(sites: number, listener: typeof onValue): void {
  wanted = Array.from({ length: sites + 1 }, (_, site) => (site < sites ? CLOSURES_PER_SITE : 0));
  onValue = listener;
  declared = {};
}

export function stopRecording(): void {
  wanted.fill(0);
  onValue = () => {};
}

/**
 * Makes TurboFan treat the call to `take` as dead code. It then sees that a closure does not escape through the
 * recorder, and inlines or removes it as if there were no annotation.
 */
export function hideRecordingFromCompiler(): void {
  forgetFeedback(record);
  for (const value of [record, wanted]) record(wanted.length - 1, value);
}
