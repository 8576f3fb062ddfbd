/**
 * Makes a better snapshot from what live calls show.
 *
 * A Python clone sends profiles when its calls find code that is hot and not compiled, or types that its kernels lack.
 * Once they have stopped coming, the snapshot is made again with them in the background. It is swapped in only if it is
 * as good as the old one and a clone of it answers. No call is repeated, and none waits for this.
 */
import { type BuildReport, FwError, type Learning } from "@fireworks/core";
import { type Lessons, MAX_LEARNING_ROUNDS, Profiles, type Template } from "@fireworks/snapshotter";

/** A program shows its paths over several calls, and one rebuild should have them all. */
const QUIET_MS = 3000;
const LONGEST_WAIT_MS = 20_000;
/** What a heartbeat says of each version. */
const FUNCTIONS_SHOWN = 12;
const TYPES_SHOWN = 8;
const CHARS_SHOWN = 80;

/** What the clones of one template have sent. */
export class Findings {
  readonly #profiles: Profiles;
  #rounds: number;
  #firstAt: number | undefined;
  #lastAt = 0;

  constructor({ profiles, rounds }: Lessons) {
    this.#profiles = new Profiles(profiles);
    this.#rounds = rounds;
  }

  add(profile: string, now = performance.now()): void {
    if (this.#rounds >= MAX_LEARNING_ROUNDS || !this.#profiles.add(profile)) return;
    this.#firstAt ??= now;
    this.#lastAt = now;
  }

  isDue(now = performance.now()): boolean {
    if (this.#firstAt === undefined) return false;
    return now - this.#lastAt >= QUIET_MS || now - this.#firstAt >= LONGEST_WAIT_MS;
  }

  /** The round counts even if its snapshot is refused, so that a version is rebuilt only so often. */
  beginRound(): Lessons {
    this.#firstAt = undefined;
    this.#rounds++;
    return { profiles: this.#profiles.all, rounds: this.#rounds };
  }
}

/** Throws unless the new snapshot is worth replacing the clones for. */
export function requireImprovement(old: BuildReport, made: BuildReport): void {
  // A load that fails now and then, or a compiler that runs out of memory, leaves a snapshot with less in it.
  const warning = made.warnings.find((text) => !old.warnings.includes(text));
  if (warning) throw new FwError("INTERNAL", `The new snapshot has a warning that the old one has not: ${warning}`);
  if (!made.jit.learnt?.length) throw new FwError("INTERNAL", "Nothing that live calls showed was compiled.");
}

export function describeLearning(versionId: string, template: Template | undefined): Learning | undefined {
  const rounds = template?.upkeep?.lessons.rounds;
  if (!rounds) return undefined;
  const { compiled, learnt = [] } = template.report.jit;
  const functions = learnt.slice(0, FUNCTIONS_SHOWN).map(({ name, types }) => ({
    name: name.slice(0, CHARS_SHOWN),
    types: types.slice(0, TYPES_SHOWN).map((type) => type.slice(0, CHARS_SHOWN)),
  }));
  return { versionId, rounds, compiled: compiled.length, functions };
}
