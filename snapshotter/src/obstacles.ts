/** Puts into words what keeps a function out of a full snapshot. */
import type { Obstacle, Runtime } from "@fireworks/core";

const HOOK_NAMES: Record<Runtime, string> = { nodejs: "afterRestore", python: "after_restore" };

/** Thrown when the function's own top-level code cannot be in the snapshot. */
export class CannotBeCloned extends Error {
  readonly obstacle: Obstacle;
  /** How the load failed, if it did. A function that has hooks gets that failure. */
  readonly loadFailure: unknown;

  constructor(obstacle: Obstacle, loadFailure?: unknown) {
    super(`The function cannot be cloned after its load, because of ${obstacle.subject}.`);
    this.obstacle = obstacle;
    this.loadFailure = loadFailure;
  }
}

/** Follows the words "it" or "the sample". */
export function whatItDoes({ kind, subject, place }: Obstacle): string {
  const at = place ? ` (${place})` : "";
  switch (kind) {
    case "secret":
      return `reads the secret ${subject}${at}`;
    case "environment":
      return `copies the environment, which must hold the secret ${subject}${at}`;
    case "randomness":
      return `has ${subject} draw random values that it may keep${at}`;
    case "connection":
      return `leaves a connection to ${subject} open${at}`;
    case "process":
      return "leaves a child process running";
  }
}

export function whyPostImport(obstacle: Obstacle, runtime: Runtime): string {
  const hook = `an ${HOOK_NAMES[runtime]} hook`;
  const forSecrets = `read it in the handler or in ${hook}, or deploy with --secret ${obstacle.subject}:load`;
  const remedies: Record<Obstacle["kind"], string> = {
    secret: forSecrets,
    environment: forSecrets,
    randomness: `do that in the handler or in ${hook}`,
    connection: `use a pool, or connect in the handler or in ${hook}`,
    process: `start it in the handler or in ${hook}`,
  };
  const why = `Each clone runs the top-level code itself, because it ${whatItDoes(obstacle)}.`;
  return `${why} For a full snapshot, ${remedies[obstacle.kind]}.`;
}
