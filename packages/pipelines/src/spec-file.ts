import { FwError, KIB } from "@fireworks/core";
import {
  findNodeAtLocation,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import type { z } from "zod";

const MAX_SPEC_CHARS = 256 * KIB;
const MAX_BRACKETS = 4000;

export type Place = (string | number)[];

/** A JSON file, which may have comments, whose mistakes are reported with their line and column. */
export class SpecFile {
  readonly #name: string;
  readonly #text: string;
  readonly #tree: Node;

  constructor(name: string, text: string) {
    this.#name = name;
    this.#text = text;
    if (text.length > MAX_SPEC_CHARS || text.replace(/[^[{]/g, "").length > MAX_BRACKETS) {
      throw new FwError(
        "TOO_LARGE",
        `${name} is past ${MAX_SPEC_CHARS / KIB} KB, or ${MAX_BRACKETS} objects and arrays.`,
      );
    }
    const errors: ParseError[] = [];
    const tree = parseTree(this.#text, errors, { allowTrailingComma: true });
    const [error] = errors;
    if (error || !tree) {
      const fault = error ? printParseErrorCode(error.error) : "empty";
      throw this.#at(error?.offset ?? 0, `This is not valid JSON (${fault}).`);
    }
    this.#tree = tree;
  }

  /** Checks the value at a place. One that is absent is checked as `{}`. */
  read<Schema extends z.ZodType>(schema: Schema, place: Place = []): z.output<Schema> {
    const node = findNodeAtLocation(this.#tree, place);
    const parsed = schema.safeParse(node ? structuredClone(getNodeValue(node)) : {});
    if (parsed.success) return parsed.data;
    const [issue] = parsed.error.issues as [z.core.$ZodIssue];
    const unknownKey = issue.code === "unrecognized_keys" ? issue.keys.slice(0, 1) : [];
    const path = [...place, ...issue.path, ...unknownKey] as Place;
    throw this.mistake(path, `${path.join(".") || "The file"}: ${issue.message}`);
  }

  /** An error that points at `place` or, if the file lacks that, at the nearest value that would hold it. */
  mistake(place: Place, message: string): FwError {
    const node = findNodeAtLocation(this.#tree, [...place]);
    return node ? this.#at(node.offset, message) : this.mistake(place.slice(0, -1), message);
  }

  #at(offset: number, message: string): FwError {
    const lines = this.#text.slice(0, offset).split("\n");
    return new FwError("BAD_REQUEST", `${this.#name}:${lines.length}:${(lines.at(-1)?.length ?? 0) + 1}: ${message}`, {
      remedy: "docs/pipelines.md describes a pipespec.",
    });
  }
}
