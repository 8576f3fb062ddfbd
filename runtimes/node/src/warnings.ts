/** Tells the deploy what a snapshot holds that its clones may not expect. */
import { placeIn } from "./failures.ts";

const MAX_LISTED = 10;

export interface Leftovers {
  /** The other ends of the connections that were closed. */
  peers: string[];
  childProcesses: number;
  /** The stack of a large random draw. */
  randomPool: string | undefined;
  /** The stack of a copy of the environment, made while secrets were withheld. */
  environmentCopy: string | undefined;
}

export function parkWarnings(
  { peers, childProcesses, randomPool, environmentCopy }: Leftovers,
  root: string,
): string[] {
  const at = (stack: string): string => placeIn(stack, root) ?? "A package";
  return [
    peers.length > 0 &&
      `Connections cannot be kept in a snapshot, so those to ${peers.slice(0, MAX_LISTED).join(", ")} were closed. A pool reconnects by itself; open a single connection in an afterRestore hook.`,
    childProcesses > 0 &&
      "A child process is in the snapshot. Its random generators and connections are not renewed in clones; start it in an afterRestore hook.",
    randomPool &&
      `${at(randomPool)} filled a buffer with random bytes before the snapshot. If it is a pool for making ids, every clone makes the same ones: use crypto.randomUUID(), or refill it in an afterRestore hook.`,
    environmentCopy &&
      `${at(environmentCopy)} copies the environment before the secrets are set, so that copy lacks them. Read process.env in the handler, or deploy with --secret NAME:load.`,
  ].filter((warning) => typeof warning === "string");
}
