/**
 * Reads `--env-file`. Node's `parseEnv` and dotenv both cut a value at any `#`, and pass over a line that they cannot
 * read, so a password would deploy as half of itself with no word of warning.
 */
import { FwError, LIMITS } from "@fireworks/core";
import { readTextFile } from "../source/user-files.ts";

const BLANK_OR_COMMENT = /[ \t]*(?:#[^\n]*)?(?:\n|$)/y;
const NAME = /[ \t]*(?:export[ \t]+)?([^\s=]+)[ \t]*=/y;
const OPENING_QUOTE = /[ \t]*(["'`])/y;
const REST_OF_LINE = /([^\n]*)(?:\n|$)/y;
const UP_TO_CLOSING_QUOTE: Record<string, RegExp> = {
  '"': /((?:[^"\\]|\\[\s\S])*)"/y,
  "'": /([^']*)'/y,
  "`": /([^`]*)`/y,
};

export const readEnvFile = (path: string): [string, string][] =>
  parseEnvFile(readTextFile(path, LIMITS.environmentBytes), path);

/** No error quotes the text, since a line may hold a secret. */
export function parseEnvFile(given: string, path: string): [string, string][] {
  const text = given.replace(/\r\n?/g, "\n");
  let at = 0;
  let variableStart = 0;

  function take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = at;
    const match = pattern.exec(text);
    if (match) at = pattern.lastIndex;
    return match;
  }

  function mistake(problem: string, remedy: string): FwError {
    const line = text.slice(0, variableStart).split("\n").length;
    return new FwError("BAD_REQUEST", `${path}:${line}: ${problem}`, { remedy });
  }

  function takeValue(): string {
    const quote = take(OPENING_QUOTE)?.[1];
    if (!quote) return withoutComment(take(REST_OF_LINE)?.[1] ?? "");
    const quoted = take(UP_TO_CLOSING_QUOTE[quote] as RegExp)?.[1];
    if (quoted === undefined) throw mistake("the quote is not closed.", `End the value with ${quote}.`);
    if (!take(BLANK_OR_COMMENT)) {
      throw mistake("text follows the closing quote.", 'Close the value, and write a quote within "…" as \\".');
    }
    return quote === '"' ? withoutEscapes(quoted) : quoted;
  }

  const variables: [string, string][] = [];
  while (at < text.length) {
    if (take(BLANK_OR_COMMENT)) continue;
    variableStart = at;
    const name = take(NAME)?.[1];
    if (!name) throw mistake("the line is not NAME=VALUE.", "Write one NAME=VALUE on each line, or start it with #.");
    variables.push([name, takeValue()]);
  }
  return variables;
}

function withoutComment(value: string): string {
  const comment = value.search(/[ \t]#/);
  return (comment < 0 ? value : value.slice(0, comment)).trim();
}

/** A shell's escapes, and dotenv's `\n`, with which keys are written on one line. Any other backslash stays. */
const withoutEscapes = (quoted: string): string =>
  quoted.replace(/\\(["\\$`n])/g, (_, char: string) => (char === "n" ? "\n" : char));
