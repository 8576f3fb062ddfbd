import { FwError, logFileIn, type Settings } from "@fireworks/core";
import { endsOn } from "@fireworks/native";
import { findCrashed, findDaemon } from "./daemon-file.ts";
import { localConnector } from "./local-platform.ts";

/** How long a platform may take to stop, beyond its time to drain. */
const STOP_MS = 120_000;
const KILL_MS = 10_000;

/** Resolves, with its pid, when the local platform has gone. Undefined if none ran. */
export async function stopDaemon(home: string): Promise<number | undefined> {
  const daemon = findDaemon(home);
  if (!daemon) return undefined;
  const hasStopped = await endsOn("SIGTERM", daemon, daemon.drainMs + STOP_MS);
  if (hasStopped) return daemon.pid;
  const wasKilled = await endsOn("SIGKILL", daemon, KILL_MS);
  const outcome = wasKilled ? "was killed" : "outlived SIGKILL";
  throw new FwError("DEADLINE_PASSED", `Process ${daemon.pid} did not stop in time, and ${outcome}.`, {
    remedy: `The next \`fw up\` removes what it left. See ${logFileIn(home)}.`,
  });
}

/** As `stopDaemon`, and also removes what a platform that was killed has left. */
export async function stopAndSweep(settings: Settings, say: (line: string) => void): Promise<number | undefined> {
  const crashed = findCrashed(settings.home);
  if (crashed && crashed.role !== "controller") {
    const { vmm, egress } = crashed.settings;
    say("The platform was killed. Starting it to remove what it left.");
    const asItRan = { ...settings, vmm, egress, host: "127.0.0.1", port: 0, remoteUrl: undefined };
    await localConnector(() => {}).reachOrStart(asItRan);
  }
  return stopDaemon(settings.home);
}
