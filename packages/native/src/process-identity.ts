import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

const START_TIME_FIELD = 19;
const THREADS_FIELD = 17;
const POLL_MS = 25;

export interface ProcessIdentity {
  pid: number;
  /** Tells this process from any other that had or will have its pid. */
  birth: string;
}

/** Undefined once the process has ended, whether or not its parent has collected it. */
export function birthOf(pid: number): string | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    // The first thread may be a zombie while the others, as they end, still hold the process's files and locks.
    const isDead = (fields[0] === "Z" || fields[0] === "X") && Number(fields[THREADS_FIELD]) <= 1;
    if (isDead) return undefined;
    return `${readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim()}/${fields[START_TIME_FIELD]}`;
  } catch {
    // A process that has been collected has no folder in /proc.
    return undefined;
  }
}

export const isAlive = ({ pid, birth }: ProcessIdentity): boolean => birthOf(pid) === birth;

export function signalIfAlive(identity: ProcessIdentity, signal: NodeJS.Signals): void {
  try {
    if (isAlive(identity)) process.kill(identity.pid, signal);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ESRCH") throw error;
  }
}

/** Tells whether the process has gone within `ms` of the signal. */
export async function endsOn(signal: NodeJS.Signals, identity: ProcessIdentity, ms: number): Promise<boolean> {
  signalIfAlive(identity, signal);
  const deadline = Date.now() + ms;
  while (isAlive(identity)) {
    if (Date.now() > deadline) return false;
    await sleep(POLL_MS);
  }
  return true;
}
