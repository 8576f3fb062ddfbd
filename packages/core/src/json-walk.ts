/**
 * Checks users' JSON, and finds members in it, without making its values. `JSON.parse` takes up to half a second to make
 * the two million objects that fit in one body, and every other caller waits meanwhile. The platform only passes that
 * text on, so it needs none of them.
 */
import { FwError } from "./errors.ts";
import { COLUMNS, MARK, NEXT_STATE, STATE } from "./json-grammar.ts";

const OPEN_BRACE = "{".charCodeAt(0);
const CLOSE_BRACE = "}".charCodeAt(0);
const CLOSE_BRACKET = "]".charCodeAt(0);
const SPACE = " ".charCodeAt(0);
/** Stands for the closing mark outside of every array and object, where no character closes anything. */
const NOTHING_OPEN = -1;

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
export function checkJson(text: string, what: string, maxDepth: number, isWanted?: MemberFilter): Map<string, string> {
  const members = new Map<string, string>();
  const noteMember: MemberHandler = (start, colon, end) => {
    const quoted = text.slice(start, colon).trim();
    const name: string = quoted.includes("\\") ? JSON.parse(quoted) : quoted.slice(1, -1);
    if (isWanted?.(name)) members.set(name, text.slice(colon + 1, end).trim());
  };
  const stop = walk(text, maxDepth, isWanted && noteMember);
  if (stop === "done") return members;
  if (stop === "too deep") throw new FwError("TOO_LARGE", `${what} nests deeper than ${maxDepth} levels.`);
  const char = text[stop];
  const problem = char === undefined ? "it ends early" : `${JSON.stringify(char)} is not expected at position ${stop}`;
  throw new FwError("BAD_REQUEST", `${what} is not valid JSON: ${problem}.`);
}

/** For JSON that has been checked, perhaps under a higher limit. */
export const membersOf = (text: string, isWanted: MemberFilter): Map<string, string> =>
  checkJson(text, "The JSON", Number.POSITIVE_INFINITY, isWanted);

/** Is given the positions of each member of the outermost object. */
type MemberHandler = (start: number, colon: number, end: number) => void;

/**
 * Returns the position at which the text goes wrong, if it does. This is one loop over local variables, since a
 * function for each kind of value takes several times as long.
 */
function walk(text: string, maxDepth: number, onMember: MemberHandler | undefined): number | "too deep" | "done" {
  const { length } = text;
  const { open, close, comma, colon, refused } = MARK;
  const table = NEXT_STATE;
  const columns = COLUMNS;
  /** The closing marks of all that is open around the innermost array or object. */
  const outer: number[] = [];
  let closing = NOTHING_OPEN;
  let state: number = STATE.value;
  let memberStart = 0;
  let memberColon = 0;

  for (let at = 0; at < length; at++) {
    const code = text.charCodeAt(at);
    state = table[state * columns + Math.min(code, columns - 1)] as number;
    if (state > refused) continue;

    if (outer.length === 1 && onMember && state !== open) {
      if (state === colon) {
        memberColon = at;
      } else if (memberColon > memberStart && state !== refused) {
        onMember(memberStart + 1, memberColon, at);
        memberStart = at;
      }
    }
    if (state === comma && closing !== NOTHING_OPEN) {
      state = closing === CLOSE_BRACE ? STATE.name : STATE.value;
    } else if (state === colon) {
      state = STATE.value;
    } else if (state === open) {
      if (outer.length === 0) memberStart = at;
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
  // A space would end a number, as the end of the text does.
  const isWhole = closing === NOTHING_OPEN && table[state * columns + SPACE] === STATE.afterValue;
  return isWhole ? "done" : length;
}
