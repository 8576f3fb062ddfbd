import { FwError } from "./errors.ts";

const SourceJson = JSON as unknown as {
  parse(text: string, reviver: (key: string, value: unknown, context: { source?: string }) => unknown): unknown;
  rawJSON(text: string): object;
  isRawJSON(value: unknown): boolean;
};

/**
 * Parses users' JSON so that `JSON.stringify` gives every number back as it was written. Python tells `1.0` from `1`
 * and has integers past 2^53; a plain parse on the way through would change its answers.
 * Such a number becomes an opaque raw-JSON object. `what` names the text in an error, as in "The body".
 */
export function parseExactJson(text: string, what: string, maxDepth: number): unknown {
  // JSON.parse refuses a byte order mark, and text that never passed through `decodeFile`, such as an argument of a
  // command or the reply of a server, may start with one.
  const clean = text.replace(/^\uFEFF/, "");
  const hasFragileNumber = scan(clean, what, maxDepth);
  try {
    return hasFragileNumber ? SourceJson.parse(clean, keepSpelling) : JSON.parse(clean);
  } catch (cause) {
    throw new FwError("BAD_REQUEST", `${what} is not valid JSON: ${(cause as Error).message}`, { cause });
  }
}

/** For the text of one number. */
export const exactNumber = (source: string): unknown => keepSpelling("", Number(source), { source });

export const isSpelledNumber = (value: unknown): boolean => SourceJson.isRawJSON(value);

/** Whether it is an object whose members can be read. */
export function isJsonObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}

function keepSpelling(_key: string, value: unknown, { source }: { source?: string }): unknown {
  return typeof value === "number" && source !== undefined && source !== String(value)
    ? SourceJson.rawJSON(source)
    : value;
}

/** A double holds every integer of so many digits exactly. */
const SAFE_DIGITS = 15;

/** Enforces the depth limit, and tells whether any number might not survive a round trip. */
function scan(text: string, what: string, maxDepth: number): boolean {
  let depth = 0;
  let digits = 0;
  let fragile = false;
  for (let at = 0; at < text.length; at++) {
    const char = text[at] as string;
    if (char >= "0" && char <= "9") {
      digits++;
      if (digits > SAFE_DIGITS || (char === "0" && text[at - 1] === "-")) fragile = true;
      continue;
    }
    if (digits > 0 && (char === "." || char === "e" || char === "E")) fragile = true;
    digits = 0;
    if (char === '"') {
      at = closingQuote(text, at);
    } else if (char === "]" || char === "}") {
      depth--;
    } else if (char === "[" || char === "{") {
      depth++;
      if (depth > maxDepth) throw new FwError("TOO_LARGE", `${what} nests deeper than ${maxDepth} levels.`);
    }
  }
  return fragile;
}

function closingQuote(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text[at - 1 - backslashes] === "\\") backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return text.length;
}
