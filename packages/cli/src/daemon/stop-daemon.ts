import { setTimeout as sleep } from "node:timers/promises";
import { FwError } from "@fireworks/core";
import { type Daemon, findDaemon, isAlive, logFileIn } from "./daemon-file.ts";

const STOP_MS = 120_000;
const KILL_MS = 10_000;
const POLL_MS = 25;

/** Resolves, with its pid, when the local platform has gone. Undefined if none ran. */
export async function stopDaemon(home: string): Promise<number | undefined> {
  const daemon = findDaemon(home);
  if (!daemon || (await endsOn("SIGTERM", daemon, STOP_MS))) return daemon?.pid;
  const outcome = (await endsOn("SIGKILL", daemon, KILL_MS)) ? "was killed" : "outlived SIGKILL";
  throw new FwError("DEADLINE_PASSED", `Process ${daemon.pid} did not stop in ${STOP_MS / 1000} s, and ${outcome}.`, {
    remedy: `The next \`fw up\` removes what it left. See ${logFileIn(home)}.`,
  });
}

async function endsOn(signal: NodeJS.Signals, daemon: Daemon, ms: number): Promise<boolean> {
  try {
    if (isAlive(daemon)) process.kill(daemon.pid, signal);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ESRCH") throw error;
  }
  for (const deadline = Date.now() + ms; isAlive(daemon); await sleep(POLL_MS)) {
    if (Date.now() > deadline) return false;
  }
  return true;
}
