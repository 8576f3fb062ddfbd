/** What Python's compiler has observed. Guests write the profiles, and only guests read them. */
import { MIB } from "@fireworks/core";
import { z } from "zod";

/** That is about 20,000 instructions, which is more than there is time to compile. */
const MAX_CHARS = 0.75 * MIB;
/** Each round of learning costs a build and a snapshot, and replaces the version's clones. */
export const MAX_LEARNING_ROUNDS = 4;

/** What a snapshot was made with beyond its samples. */
export const Lessons = z.object({ profiles: z.array(z.string()), rounds: z.int() });
export type Lessons = z.infer<typeof Lessons>;
export const NO_LESSONS: Lessons = { profiles: [], rounds: 0 };

/** Keeps profiles in their order, each once, until it is full. */
export class Profiles {
  readonly #texts = new Set<string>();
  #chars = 0;

  constructor(texts: string[] = []) {
    for (const text of texts) this.add(text);
  }

  get all(): string[] {
    return [...this.#texts];
  }

  /** Returns whether it was kept. */
  add(text: string): boolean {
    if (this.#texts.has(text) || this.#chars + text.length > MAX_CHARS) return false;
    this.#texts.add(text);
    this.#chars += text.length;
    return true;
  }
}
