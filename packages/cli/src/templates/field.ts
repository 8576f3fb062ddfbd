/**
 * A value of a template, whose variables and functions are worked out only when it is read. Most of a template is about
 * things that are passed over, and what those need of the cloud is then no error.
 */
import type { FwError } from "@fireworks/core";
import { shellWord } from "../format.ts";
import { MOST_DEPTH, MOST_TEMPLATE_BYTES, mistakeAt, type Raw } from "./document.ts";

const MOST_JSON_VALUES = 100_000;

/** Works out the outermost variable or function. Returns nothing for a value that is to count as absent. */
export type Resolve = (raw: Raw) => Raw | undefined;

/** Each value is worked out once, so references that double at every step cost no more than their number. */
export function remembered(resolve: Resolve): Resolve {
  const known = new WeakMap<Raw, Raw | undefined>();
  const underWay = new Set<Raw>();
  return (raw) => {
    if (known.has(raw)) return known.get(raw);
    if (underWay.has(raw)) throw mistakeAt(raw.place, "This value depends on itself.");
    if (underWay.size > MOST_DEPTH) throw mistakeAt(raw.place, `References nest more than ${MOST_DEPTH} deep.`);
    underWay.add(raw);
    try {
      known.set(raw, resolve(raw));
    } finally {
      underWay.delete(raw);
    }
    return known.get(raw);
  };
}

export function joined(parts: string[], separator: string, place: string): Raw {
  const length = parts.reduce((total, part) => total + part.length + separator.length, 0);
  if (length > MOST_TEMPLATE_BYTES) throw mistakeAt(place, "This value grows larger than a template may be.");
  return { value: parts.join(separator), place };
}

export class Field {
  readonly raw: Raw;
  readonly #resolve: Resolve;

  private constructor(raw: Raw, resolve: Resolve) {
    this.raw = raw;
    this.#resolve = resolve;
  }

  /** Nothing for an empty value. */
  static of(raw: Raw | undefined, resolve: Resolve): Field | undefined {
    const resolved = raw && resolve(raw);
    return resolved && (resolved.value !== null || resolved.missing) ? new Field(resolved, resolve) : undefined;
  }

  get isText(): boolean {
    return typeof this.raw.value === "string";
  }

  get isMapping(): boolean {
    return this.raw.value instanceof Map;
  }

  mistake(fault: string, remedy?: string): FwError {
    return mistakeAt(this.raw.place, fault, remedy);
  }

  get(...path: string[]): Field | undefined {
    const [key, ...rest] = path;
    if (key === undefined) return this;
    return Field.of(this.#mapping().get(key), this.#resolve)?.get(...rest);
  }

  require(key: string): Field {
    const found = this.get(key);
    if (!found) throw this.mistake(`${key} is missing.`);
    return found;
  }

  /** Tells without working the value out. */
  has(key: string): boolean {
    return (this.#mapping().get(key)?.value ?? null) !== null;
  }

  keys(): string[] {
    return [...this.#mapping().keys()];
  }

  entries(): [string, Field][] {
    return this.keys().flatMap((key) => {
      const member = this.get(key);
      return member ? [[key, member]] : [];
    });
  }

  /** One value alone counts as a list of one. */
  items(): Field[] {
    const { value } = this.raw;
    return Array.isArray(value) ? value.flatMap((item) => Field.of(item, this.#resolve) ?? []) : [this];
  }

  text(): string {
    const value = this.#given();
    if (typeof value !== "string") throw this.mistake("This must be text.");
    return value;
  }

  integer(): number {
    if (!/^\s*\d{1,15}\s*$/.test(this.text()))
      throw this.mistake(`"${this.text().slice(0, 50)}" must be a whole number.`);
    return Number(this.text());
  }

  flag(): boolean {
    const text = this.text().toLowerCase();
    if (!["true", "false", "yes", "no"].includes(text)) throw this.mistake("This must be true or false.");
    return text === "true" || text === "yes";
  }

  /** What `read` refuses is given this value's line. */
  as<Value>(read: (text: string) => Value): Value {
    const text = this.text();
    try {
      return read(text);
    } catch (error) {
      throw this.mistake((error as Error).message);
    }
  }

  toJson(budget = { values: MOST_JSON_VALUES }, depth = 0): unknown {
    budget.values--;
    if (budget.values < 0 || depth > MOST_DEPTH) throw this.mistake("This value is too large.");
    const value = this.#given();
    if (typeof value === "string") return this.raw.typed ?? value;
    const convert = (member: Raw): unknown => Field.of(member, this.#resolve)?.toJson(budget, depth + 1) ?? null;
    if (Array.isArray(value)) return value.map(convert);
    return Object.fromEntries(
      this.#mapping()
        .entries()
        .map(([key, member]) => [key, convert(member)]),
    );
  }

  #mapping(): Map<string, Raw> {
    const value = this.#given();
    if (!(value instanceof Map)) throw this.mistake("This must be a mapping of names to values.");
    return value;
  }

  #given(): Raw["value"] {
    const { value, missing } = this.raw;
    if (missing === undefined) return value;
    const flag = `--value ${shellWord(`${missing}=VALUE`)}`;
    throw this.mistake(
      `The template does not hold the value of ${missing}. Give it with ${flag}.`,
      "Nothing was deployed.",
    );
  }
}
