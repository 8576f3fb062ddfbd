/**
 * JSON's grammar as a table: for each state and character, the next state. The marks that give JSON its structure
 * depend on what is open, which no such table can know. They lead to states of their own, which json-walk.ts acts on.
 */

/** The states from `open` to `refused` have no row in the table. */
export const MARK = { open: 0, close: 1, comma: 2, colon: 3, refused: 4 } as const;

/** Every character past ASCII has the column of the last one, since the grammar treats them all alike. */
export const COLUMNS = 128;
const MOST_STATES = 64;

export const NEXT_STATE = new Uint8Array(MOST_STATES * COLUMNS).fill(MARK.refused);

const SPACE = " \t\n\r";
const DIGITS = "0123456789";
const HEX_DIGITS = `${DIGITS}abcdefABCDEF`;

let lastState: number = MARK.refused;
const newState = (): number => ++lastState;

export const STATE = {
  value: newState(),
  valueOrClose: newState(),
  name: newState(),
  nameOrClose: newState(),
  afterName: newState(),
  afterValue: newState(),
} as const;

/** Returns the state that the characters lead to, which is a new one unless it is given. */
function link(from: number, chars: string, to = newState()): number {
  for (const char of chars) NEXT_STATE[from * COLUMNS + char.charCodeAt(0)] = to;
  return to;
}

function allowAllOf(model: number, state: number): void {
  NEXT_STATE.copyWithin(state * COLUMNS, model * COLUMNS, (model + 1) * COLUMNS);
}

function addString(from: number, after: number): void {
  const inside = link(from, '"');
  const firstPrintable = " ".charCodeAt(0);
  NEXT_STATE.fill(inside, inside * COLUMNS + firstPrintable, (inside + 1) * COLUMNS);
  link(inside, '"', after);
  const escaped = link(inside, "\\");
  link(escaped, '"\\/bfnrt', inside);
  let hex = link(escaped, "u");
  for (let digit = 0; digit < 3; digit++) hex = link(hex, HEX_DIGITS);
  link(hex, HEX_DIGITS, inside);
}

function addWord(word: string): void {
  let state: number = STATE.value;
  for (const letter of word.slice(0, -1)) state = link(state, letter);
  link(state, word.slice(-1), STATE.afterValue);
}

/** A number has no closing mark, so where it may end, all that may follow a value may follow. */
function newEndOfNumber(): number {
  const state = newState();
  allowAllOf(STATE.afterValue, state);
  return state;
}

function addNumber(): void {
  const zero = newEndOfNumber();
  const integer = newEndOfNumber();
  const fraction = newEndOfNumber();
  const exponent = newEndOfNumber();
  const afterMinus = link(STATE.value, "-");
  const afterPoint = newState();
  const afterE = newState();
  const afterSign = link(afterE, "+-");
  for (const state of [STATE.value, afterMinus]) {
    link(state, DIGITS, integer);
    link(state, "0", zero);
  }
  link(integer, DIGITS, integer);
  for (const state of [zero, integer]) link(state, ".", afterPoint);
  for (const state of [afterPoint, fraction]) link(state, DIGITS, fraction);
  for (const state of [zero, integer, fraction]) link(state, "eE", afterE);
  for (const state of [afterE, afterSign, exponent]) link(state, DIGITS, exponent);
}

link(STATE.afterValue, SPACE, STATE.afterValue);
link(STATE.afterValue, ",", MARK.comma);
link(STATE.afterValue, "]}", MARK.close);

link(STATE.value, "[{", MARK.open);
addString(STATE.value, STATE.afterValue);
addNumber();
for (const word of ["true", "false", "null"]) addWord(word);
allowAllOf(STATE.value, STATE.valueOrClose);
link(STATE.valueOrClose, "]", MARK.close);

addString(STATE.name, STATE.afterName);
allowAllOf(STATE.name, STATE.nameOrClose);
link(STATE.nameOrClose, "}", MARK.close);
link(STATE.afterName, ":", MARK.colon);

for (const state of Object.values(STATE)) link(state, SPACE, state);
