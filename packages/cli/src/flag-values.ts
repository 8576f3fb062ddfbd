/** Parsers for the values of flags. What they refuse is wrong usage. */
import { InvalidArgumentError } from "@commander-js/extra-typings";
import {
  EntityName,
  HIGHEST_LIMITS,
  LIMITS,
  parseAllowRule,
  parseExactJson,
  routeKeyOf,
  SystemPackage,
  VariableName,
} from "@fireworks/core";
import type { z } from "zod";
import { readTextFile } from "./source/user-files.ts";

function asUsage<Value>(parse: () => Value): Value {
  try {
    return parse();
  } catch (error) {
    throw new InvalidArgumentError((error as Error).message);
  }
}

function matching(schema: z.ZodString, what: string, text: string): string {
  const fault = schema.safeParse(text).error?.issues[0];
  if (fault) throw new InvalidArgumentError(`${what} ${fault.message}.`);
  return text;
}

export const repeatable =
  <Value>(parse: (text: string) => Value) =>
  (text: string, earlier: Value[] | undefined | boolean): Value[] => [
    ...(Array.isArray(earlier) ? earlier : []),
    parse(text),
  ];

export const wholeNumber =
  (min: number, max: number) =>
  (text: string): number => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${min} to ${max}.`);
  };

export const percentage = (text: string): number => wholeNumber(0, 100)(text.replace(/%$/, ""));

export function timeoutInMs(seconds: string): number {
  const { min, max } = LIMITS.timeoutMs;
  const ms = Math.round(Number(seconds) * 1000);
  if (ms >= min && ms <= max) return ms;
  throw new InvalidArgumentError(`Give a number of seconds from ${min / 1000} to ${max / 1000}.`);
}

export const namespaceName = (text: string): string => matching(EntityName, "A name", text);
/** `NAME` or `PACKAGE/NAME`. */
export function functionName(text: string): string {
  const slash = text.indexOf("/");
  if (slash < 0) return namespaceName(text);
  return `${namespaceName(text.slice(0, slash))}/${namespaceName(text.slice(slash + 1))}`;
}
export const systemPackage = (text: string): string => matching(SystemPackage, "It", text);
export const variableName = (text: string): string => matching(VariableName, "A variable's name", text);

export function variable(text: string): [string, string] {
  const equals = text.indexOf("=");
  if (equals < 0) throw new InvalidArgumentError("Write NAME=VALUE.");
  return [variableName(text.slice(0, equals)), text.slice(equals + 1)];
}

export function namedValue(text: string): [string, string] {
  const equals = text.indexOf("=");
  if (equals < 1) throw new InvalidArgumentError("Write NAME=VALUE.");
  return [text.slice(0, equals), text.slice(equals + 1)];
}

export const route = (text: string): string => asUsage(() => routeKeyOf(text));

export function secretReference(text: string): { name: string; atLoad: boolean } {
  const name = text.replace(/:load$/i, "");
  return { name: variableName(name), atLoad: name !== text };
}

export function allowRule(text: string): string {
  asUsage(() => parseAllowRule(text));
  return text;
}

/**
 * Keeps numbers as they were written. It allows the deepest nesting, and leaves the platform to apply its own
 * limit.
 */
export function parseJson(text: string): unknown {
  return parseExactJson(text, "The JSON", HIGHEST_LIMITS.jsonDepth);
}

/** `JSON` or `@FILE`, checked, as text. */
export function jsonText(argument: string): string {
  const path = argument.startsWith("@") ? argument.slice(1) : undefined;
  const text = path === undefined ? argument : readTextFile(path, HIGHEST_LIMITS.payloadBytes);
  asUsage(() => parseExactJson(text, path ?? "It", HIGHEST_LIMITS.jsonDepth));
  return text;
}

/** Commander has no flag with two values, so `--param K V` becomes one argument before it looks. */
export function joinParameterPairs(args: string[]): string[] {
  const at = args.indexOf("--param");
  if (at < 0) return args;
  const pair = JSON.stringify(args.slice(at + 1, at + 3));
  return [...args.slice(0, at), `--param=${pair}`, ...joinParameterPairs(args.slice(at + 3))];
}

/** As with wsk, a value that is JSON is taken as JSON, and any other as text. */
export function parameter(joinedPair: string): { key: string; value: unknown } {
  const [key, text]: string[] = /^\[".*"\]$/s.test(joinedPair) ? asUsage(() => JSON.parse(joinedPair)) : [];
  if (key === undefined || text === undefined) throw new InvalidArgumentError("Write --param KEY VALUE.");
  try {
    return { key, value: parseJson(text) };
  } catch {
    // It is not JSON, so it stands for itself.
    return { key, value: text };
  }
}

const AGE_UNITS_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

export function ageInMs(text: string): number {
  const [, count, unit = ""] = /^(\d{1,6})([smhd])$/.exec(text.trim().toLowerCase()) ?? [];
  if (count) return Number(count) * (AGE_UNITS_MS[unit] ?? 0);
  throw new InvalidArgumentError("Write a number and a unit, such as 30s, 5m, 2h or 1d.");
}
