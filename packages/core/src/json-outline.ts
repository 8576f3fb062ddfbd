/**
 * A definition, such as an action's or a package's, has fields that the platform reads and values that it only passes
 * on. One of those values may have a million parts, so they stay text, and only the outline around them is made.
 */
import { randomUUID } from "node:crypto";
import { FwError } from "./errors.ts";
import { exactNumber, parseExactJson } from "./exact-json.ts";
import { giveWay } from "./give-way.ts";
import { nameIn, walkJson } from "./json-walk.ts";

/** The platform's own fields go no deeper. Each level walks its text once more, so this also bounds the work. */
const DEEPEST_LEVEL = 5;
/** Making a value costs about as much as walking so many characters. */
const CHARS_PER_VALUE = 200;
const CHARS_BETWEEN_BREAKS = 256 * 1024;
const STAND_IN = randomUUID();

/** While `stringifyOutline` runs, the texts that it has met. */
let met: string[] | undefined;

/** An array or an object that is kept as the user wrote it, on one line. */
export class JsonText {
  readonly #text: string;

  /** `text` has been checked. JSON has line breaks only between its values. */
  constructor(text: string) {
    this.#text = text.replace(/[\r\n]/g, "");
  }

  toJSON(): unknown {
    // A plain JSON.stringify is right too, but slow.
    if (!met) return parseExactJson(this.#text, "The JSON", Number.POSITIVE_INFINITY);
    met.push(this.#text);
    return STAND_IN;
  }
}

/** As `JSON.stringify`, and as quick for a JsonText as for a string. */
export function stringifyOutline(value: unknown): string {
  const texts: string[] = [];
  met = texts;
  try {
    const json = JSON.stringify(value);
    if (texts.length === 0) return json;
    return json
      .split(`"${STAND_IN}"`)
      .map((before, index) => before + (texts[index] ?? ""))
      .join("");
  } finally {
    met = undefined;
  }
}

export type JsonPath = (string | number)[];

export interface OutlineRules {
  /** Names the text in an error, as in "The body". */
  what: string;
  maxDepth: number;
  /** Of the outline. */
  maxValues: number;
  /** Whether an array or an object in this place is to be a JsonText. */
  staysText(path: JsonPath): boolean;
}

/** Numbers are as `parseExactJson` gives them. */
export function parseOutline(json: string, { what, maxDepth, maxValues, staysText }: OutlineRules): Promise<unknown> {
  let values = 0;
  let charsSinceBreak = 0;

  /** Each as the text of its name, which is empty in an array, and of its value. */
  async function childrenOf(text: string): Promise<[string, string][]> {
    const children: [string, string][] = [];
    await walkJson(text, what, maxDepth, (start, colon, end) => {
      values++;
      if (values > maxValues) throw new FwError("TOO_LARGE", `${what} has more than ${maxValues} fields.`);
      children.push([text.slice(start, colon), text.slice(colon + 1, end).trim()]);
    });
    return children;
  }

  async function parse(text: string, path: JsonPath): Promise<unknown> {
    charsSinceBreak += text.length + CHARS_PER_VALUE;
    if (charsSinceBreak > CHARS_BETWEEN_BREAKS) {
      charsSinceBreak = 0;
      await giveWay();
    }
    const isArray = text.startsWith("[");
    if (!isArray && !text.startsWith("{")) {
      // Anything deeper has been checked with its parent.
      if (path.length === 0) await walkJson(text, what, maxDepth);
      return /^[-\d]/.test(text) ? exactNumber(text) : JSON.parse(text);
    }
    if (path.length > DEEPEST_LEVEL || staysText(path)) return new JsonText(text);

    const entries: [string | number, unknown][] = [];
    for (const [index, [name, child]] of (await childrenOf(text)).entries()) {
      const key = isArray ? index : nameIn(name);
      entries.push([key, await parse(child, [...path, key])]);
    }
    return isArray ? entries.map(([, value]) => value) : Object.fromEntries(entries);
  }

  return parse(json.trim(), []);
}
