/** Reads a template's YAML or JSON into plain values that remember their lines. */
import { FwError, MIB } from "@fireworks/core";
import { isAlias, isMap, isScalar, isSeq, LineCounter, type Node, parseDocument } from "yaml";
import { readTextFile } from "../source/user-files.ts";

export const MOST_TEMPLATE_BYTES = 2 * MIB;
export const MOST_DEPTH = 100;

export interface Raw {
  /** A scalar is kept as it was written, so that a variable such as `1.10` or `007` stays that. */
  value: string | null | Raw[] | Map<string, Raw>;
  /** `file:line`. */
  place: string;
  /** For a scalar that YAML reads as a number or a boolean. */
  typed?: number | boolean;
  /** Set in place of a value that only the cloud can give. It is the name under which `--value` supplies it. */
  missing?: string;
}

export function mistakeAt(
  place: string,
  fault: string,
  remedy = "docs/lambda.md says what a template may hold.",
): FwError {
  return new FwError("BAD_REQUEST", `${place}: ${fault}`, { remedy });
}

export function readDocument(file: string): Raw {
  const lines = new LineCounter();
  const text = readTextFile(file, MOST_TEMPLATE_BYTES).replace(/\r\n?/g, "\n");
  // As with CloudFormation, the last of two equal keys counts. Looking for those would also take quadratic time.
  const document = parseDocument(text, { lineCounter: lines, prettyErrors: false, uniqueKeys: false });
  const placeOf = (offset = 0): string => `${file}:${lines.linePos(offset).line || 1}`;
  const [error] = document.errors;
  if (error) throw mistakeAt(placeOf(error.pos[0]), `${error.message.slice(0, 200)}.`, "Correct the YAML.");

  /** An alias shares its anchor's value, so a small file cannot grow large. */
  const anchors = new Map<string, Raw>();

  function convert(node: Node | null, near: string, depth: number): Raw {
    const place = node?.range ? placeOf(node.range[0]) : near;
    if (depth > MOST_DEPTH) throw mistakeAt(place, `It nests more than ${MOST_DEPTH} deep.`);
    if (isAlias(node)) {
      const anchored = anchors.get(node.source);
      if (!anchored) throw mistakeAt(place, `No anchor &${node.source} ends before this.`);
      return anchored;
    }
    const plain = untagged(node, place, depth);
    // CloudFormation's `!Sub x` is short for `Fn::Sub: x`.
    const [, name] = /^!(\w+)$/.exec(node?.tag ?? "") ?? [];
    const longName = name === "Ref" || name === "Condition" ? name : `Fn::${name}`;
    const raw = name ? { value: new Map([[longName, plain]]), place } : plain;
    if (node?.anchor) anchors.set(node.anchor, raw);
    return raw;
  }

  function untagged(node: Node | null, place: string, depth: number): Raw {
    if (isSeq(node)) return { value: node.items.map((item) => convert(item as Node, place, depth + 1)), place };
    if (isMap(node)) {
      const own = new Map<string, Raw>();
      const merged = new Map<string, Raw>();
      for (const pair of node.items) {
        const key = convert(pair.key as Node, place, depth + 1);
        const member = convert(pair.value as Node | null, key.place, depth + 1);
        if (typeof key.value !== "string") throw mistakeAt(key.place, "A key must be text.");
        if (key.value === "<<") mergeInto(merged, member);
        else own.set(key.value, member);
      }
      return { value: new Map([...merged, ...own]), place };
    }
    if (!isScalar(node) || node.value === null) return { value: null, place };
    const { value, source } = node;
    if (typeof value === "number" || typeof value === "boolean")
      return { value: source ?? String(value), typed: value, place };
    return { value: String(value), place };
  }

  return convert(document.contents as Node | null, placeOf(), 0);
}

/** YAML's `<<`, in which an earlier mapping wins. */
function mergeInto(merged: Map<string, Raw>, given: Raw): void {
  for (const { value, place } of Array.isArray(given.value) ? given.value : [given]) {
    if (!(value instanceof Map)) throw mistakeAt(place, "`<<` takes mappings.");
    for (const [key, member] of value) if (!merged.has(key)) merged.set(key, member);
  }
}
