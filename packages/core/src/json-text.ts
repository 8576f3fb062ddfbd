/** Users' JSON travels as text, which keeps the spelling of numbers and the order of keys. */
import { isUtf8 } from "node:buffer";
import { FwError } from "./errors.ts";
import { checkJson } from "./json-walk.ts";

export function decodeText(body: Buffer): string {
  if (!isUtf8(body)) throw new FwError("BAD_REQUEST", "The body is not valid UTF-8.");
  return body.toString();
}

/** Checks a body that holds JSON, and returns it without BOM or padding. An empty body gives "". */
export async function checkedJson(body: Buffer, maxDepth: number): Promise<string> {
  const text = decodeText(body).trim();
  if (text) await checkJson(text, "The body", maxDepth);
  return text;
}

/** For valid JSON without padding. */
export const isObjectText = (text: string): boolean => text.startsWith("{");

/** For valid JSON without padding. Gives nothing for any value but a string. */
export const stringIn = (text: string | undefined): string | undefined =>
  text?.startsWith('"') ? JSON.parse(text) : undefined;

/** Joins objects' members. A repeated key takes its last value, in JavaScript and in Python alike. */
export function mergeObjectTexts(...objects: string[]): string {
  const members = objects.map((text) => text.slice(1, -1).trim());
  return `{${members.filter(Boolean).join(",")}}`;
}

/** The JSON of `object` with one more member, whose value is JSON already. */
export function withMember(object: object, key: string, valueText: string): string {
  // The value may be megabytes long. It is only joined on, which copies nothing.
  const before = JSON.stringify(object).slice(0, -1);
  return `${before}${before === "{" ? "" : ","}${JSON.stringify(key)}:${valueText}}`;
}
