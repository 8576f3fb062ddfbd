/** Tells the deploy what a snapshot holds that its clones may not expect. */

const MAX_LISTED = 10;

/** A function without hooks gets no full snapshot with any of these but the first, so the others speak of hooks. */
export interface Leftovers {
  /** The `file:line` of each random draw by the function's own top-level code. */
  drawnAt: string[];
  /** The other ends of the connections that were closed, and that nothing is known to replace. */
  peers: string[];
  childProcesses: number;
  /** The `file:line` of a copy of the environment, made while secrets were withheld. */
  environmentCopiedAt: string | undefined;
}

export function parkWarnings({ drawnAt, peers, childProcesses, environmentCopiedAt }: Leftovers): string[] {
  const listed = (names: string[]): string => [...new Set(names)].slice(0, MAX_LISTED).join(", ");
  return [
    drawnAt.length > 0 &&
      `A random value is drawn as the function loads (${listed(drawnAt)}), so every clone has the same one. If they should differ, draw it in the handler or in an afterRestore hook.`,
    peers.length > 0 &&
      `Connections cannot be kept in a snapshot, so those to ${listed(peers)} were closed. Open them in an afterRestore hook.`,
    childProcesses > 0 &&
      "A child process is in the snapshot. Its random generators and connections are not renewed in clones; start it in an afterRestore hook.",
    environmentCopiedAt &&
      `${environmentCopiedAt} copies the environment before the secrets are set, so that copy lacks them. Read process.env in an afterRestore hook, or deploy with --secret NAME:load.`,
  ].filter((warning) => typeof warning === "string");
}
