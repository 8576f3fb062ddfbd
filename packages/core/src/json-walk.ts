/**
 * Checks users' JSON, and finds members in it, without making its values. `JSON.parse` takes up to half a second to make
 * the two million objects that fit in one body, and every other caller waits meanwhile. The platform only passes that
 * text on, so it needs none of them. A long text is walked a slice at a time.
 */
import { FwError } from "./errors.ts";
import { giveWay } from "./give-way.ts";
import { COLUMNS, MARK, NEXT_STATE, STATE } from "./json-grammar.ts";

const OPEN_BRACE = "{".charCodeAt(0);
const CLOSE_BRACE = "}".charCodeAt(0);
const CLOSE_BRACKET = "]".charCodeAt(0);
const SPACE = " ".charCodeAt(0);
/** Stands for the closing mark outside of every array and object, where no character closes anything. */
const NOTHING_OPEN = -1;
/** A few milliseconds of work. */
const SLICE_CHARS = 128 * 1024;

/** Which members are wanted, by name. */
export type MemberFilter = (name: string) => boolean;

export const among =
  (...names: string[]): MemberFilter =>
  (name) =>
    names.includes(name);

/**
 * Throws unless the text is JSON. If it is an object, returns the text of each wanted member. Of a repeated name the
 * last counts, as in JavaScript and Python. `what` names the text in an error, as in "The body".
 */
export async function checkJson(
  text: string,
  what: string,
  maxDepth: number,
  isWanted?: MemberFilter,
): Promise<Map<string, string>> {
  const members = new Map<string, string>();
  const noteMember: ChildHandler = (start, colon, end) => {
    const name = nameIn(text.slice(start, colon));
    if (isWanted?.(name)) members.set(name, text.slice(colon + 1, end).trim());
  };
  await walkJson(text, what, maxDepth, isWanted && text.trimStart().startsWith("{") ? noteMember : undefined);
  return members;
}

/** For JSON that has been checked, perhaps under a higher limit. */
export const membersOf = (text: string, isWanted: MemberFilter): Promise<Map<string, string>> =>
  checkJson(text, "The JSON", Number.POSITIVE_INFINITY, isWanted);

export function nameIn(json: string): string {
  const quoted = json.trim();
  return quoted.includes("\\") ? JSON.parse(quoted) : quoted.slice(1, -1);
}

/** Is given the positions of each member or element of the outermost value. An element's `colon` is just before it. */
export type ChildHandler = (start: number, colon: number, end: number) => void;

/** Throws unless the text is JSON. */
export async function walkJson(text: string, what: string, maxDepth: number, onChild?: ChildHandler): Promise<void> {
  const walk: Walk = { outer: [], closing: NOTHING_OPEN, state: STATE.value, childStart: 0, childColon: 0 };
  const isLong = text.length > SLICE_CHARS;
  for (let from = 0; from < text.length; from += SLICE_CHARS) {
    if (isLong) await giveWay();
    const stop = walkSlice(walk, text, from, maxDepth, onChild);
    if (stop === "too deep") throw new FwError("TOO_LARGE", `${what} nests deeper than ${maxDepth} levels.`);
    if (stop !== undefined) throw notJson(what, `${JSON.stringify(text[stop])} is not expected at position ${stop}`);
  }
  // A space would end a number, as the end of the text does.
  const isWhole = walk.closing === NOTHING_OPEN && NEXT_STATE[walk.state * COLUMNS + SPACE] === STATE.afterValue;
  if (!isWhole) throw notJson(what, "it ends early");
}

const notJson = (what: string, problem: string): FwError =>
  new FwError("BAD_REQUEST", `${what} is not valid JSON: ${problem}.`);

/** How far a walk has got. */
interface Walk {
  /** The closing marks of all that is open around the innermost array or object. */
  outer: number[];
  closing: number;
  state: number;
  /** The position of the mark before the outermost value's present child. */
  childStart: number;
  childColon: number;
}

/**
 * Returns the position at which the text goes wrong, if it does. This is one loop over local variables, since a
 * function for each kind of value takes several times as long.
 */
function walkSlice(
  walk: Walk,
  text: string,
  from: number,
  maxDepth: number,
  onChild: ChildHandler | undefined,
): number | "too deep" | undefined {
  const end = Math.min(text.length, from + SLICE_CHARS);
  const { open, close, comma, colon, refused } = MARK;
  const table = NEXT_STATE;
  const columns = COLUMNS;
  const { outer } = walk;
  let { closing, state } = walk;

  for (let at = from; at < end; at++) {
    const code = text.charCodeAt(at);
    state = table[state * columns + Math.min(code, columns - 1)] as number;
    if (state > refused) continue;

    if (outer.length === 1 && onChild && state !== open && state !== refused) {
      if (state === colon) walk.childColon = at;
      else endChild(walk, text, at, onChild);
    }
    if (state === comma && closing !== NOTHING_OPEN) {
      state = closing === CLOSE_BRACE ? STATE.name : STATE.value;
    } else if (state === colon) {
      state = STATE.value;
    } else if (state === open) {
      if (outer.length === 0) walk.childStart = at;
      if (outer.push(closing) > maxDepth) return "too deep";
      closing = code === OPEN_BRACE ? CLOSE_BRACE : CLOSE_BRACKET;
      state = code === OPEN_BRACE ? STATE.nameOrClose : STATE.valueOrClose;
    } else if (state === close && code === closing) {
      closing = outer.pop() as number;
      state = STATE.afterValue;
    } else {
      return at;
    }
  }
  walk.closing = closing;
  walk.state = state;
  return undefined;
}

function endChild(walk: Walk, text: string, end: number, onChild: ChildHandler): void {
  const { childStart, childColon } = walk;
  walk.childStart = end;
  if (childColon > childStart) onChild(childStart + 1, childColon, end);
  // An empty array or object has no child.
  else if (text.slice(childStart + 1, end).trim()) onChild(childStart + 1, childStart, end);
}
