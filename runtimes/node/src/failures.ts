import { pathToFileURL } from "node:url";
import { inspect, types } from "node:util";
import type { AgentMessage } from "@fireworks/core";

type Failed = Extract<AgentMessage, { type: "failed" }>;

export interface Source {
  root: string;
  entry: string;
}

const MAX_MESSAGE_LENGTH = 8192;

/** A failure that the agent itself words. */
export class Refusal extends Error {
  readonly code: Failed["code"];

  constructor(code: Failed["code"], message: string) {
    super(message);
    this.code = code;
  }
}

/** Where an import failed. Node's error for it has no stack frame of the importer. */
export const importPlaces = new WeakMap<object, string>();

export function isError(thrown: unknown): thrown is Error {
  return types.isNativeError(thrown) || thrown instanceof Error;
}

export function messageOf(thrown: unknown): string {
  const message: unknown = typeof thrown === "string" ? thrown : (thrown as Error | undefined)?.message;
  if (typeof message === "string" && message) return message.slice(0, MAX_MESSAGE_LENGTH);
  // A refused connection to a name with two addresses has only its parts to show.
  if (thrown instanceof AggregateError && thrown.errors.length > 0) return messageOf(thrown.errors[0]);
  return (isError(thrown) ? String(thrown.name) : inspect(thrown)).slice(0, MAX_MESSAGE_LENGTH);
}

const isAgentsFrame = (line: string): boolean =>
  /^\s+at /.test(line) && (line.includes(__filename) || line.includes("async_local_storage"));

export function stackOf({ stack }: Error): string[] {
  return String(stack)
    .split("\n")
    .filter((line) => !isAgentsFrame(line));
}

/** Writes what was thrown to the function's log, without the agent's own stack frames. */
export function logThrown(thrown: unknown): void {
  const lines = (typeof thrown === "string" ? thrown : inspect(thrown)).split("\n").flatMap((line) => {
    if (!isAgentsFrame(line)) return [line];
    // The last frame may open the list of the error's properties.
    return line.endsWith(" {") ? ["{"] : [];
  });
  process.stderr.write(`${lines.join("\n")}\n`);
}

/** The innermost `file:line` of the user's own code in a stack, else of a package. */
export function placeIn(stack: unknown, root: string): string | undefined {
  const url = `${pathToFileURL(root).href}/`;
  const frame = new RegExp(`(${RegExp.escape(url)}|${RegExp.escape(`${root}/`)})(.+?):(\\d+)(?::\\d+)?\\)?$`, "gm");
  const places = [...String(stack).matchAll(frame)].map(
    ([, start, file = "", line]) => `${start === url ? decodeURIComponent(file) : file}:${line}`,
  );
  return places.find((place) => !place.includes("node_modules/")) ?? places[0];
}

export function failure(code: Failed["code"], thrown: unknown, { root, entry }: Source, lead = ""): Failed {
  if (thrown instanceof Refusal) return { type: "failed", code: thrown.code, message: thrown.message };
  logThrown(thrown);
  const place = (isError(thrown) && (importPlaces.get(thrown) ?? placeIn(thrown.stack, root))) || entry;
  const kind = isError(thrown) && thrown.name !== "Error" ? `${thrown.name}: ` : "";
  const message = messageOf(thrown)
    .replace(/\nRequire stack:.*/s, "")
    .replaceAll(`${root}/`, "");
  return { type: "failed", code, message: `${place}: ${lead}${kind}${message}` };
}

declare global {
  interface RegExpConstructor {
    escape(text: string): string;
  }
}
