import { CLOSING, OPENING } from "@fireworks/core";
import type { AnyNode } from "acorn";
import MagicString from "magic-string";
import type { Parsed } from "./parse.ts";

/**
 * Inserts text into a file, but never a line break, so that every line keeps its number.
 * A later insertion at the same position goes outside an earlier one, so callers handle inner nodes first.
 */
export class Splicer {
  readonly text: MagicString;
  readonly #impliedSemicolons: Set<number>;
  readonly #semicolonsToAdd = new Set<number>();

  constructor({ code, impliedSemicolons }: Parsed) {
    this.text = new MagicString(code);
    this.#impliedSemicolons = impliedSemicolons;
  }

  before(position: number, insertion: string): void {
    this.text.prependRight(position, OPENING + insertion + CLOSING);
  }

  after(position: number, insertion: string): void {
    this.text.appendLeft(position, OPENING + insertion + CLOSING);
    // A next line that starts with `(` cannot continue an arrow function, but it could continue the inserted text.
    // So a semicolon that was only implied here has to be written out.
    if (this.#impliedSemicolons.has(position)) this.#semicolonsToAdd.add(position);
  }

  /** Adds a statement that runs before those of `block`, but leaves its directives first. */
  atStartOf(block: AnyNode & { body: AnyNode[] }, statement: string): void {
    const first = block.body.find((node) => !("directive" in node && node.directive !== undefined));
    if (first) this.before(first.start, statement);
  }

  finish(): MagicString {
    for (const position of this.#semicolonsToAdd) this.text.appendLeft(position, `${OPENING};${CLOSING}`);
    this.#semicolonsToAdd.clear();
    return this.text;
  }
}
