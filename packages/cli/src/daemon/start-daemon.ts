import { fork } from "node:child_process";
import { closeSync, openSync, renameSync, statSync } from "node:fs";
import { resolve as resolvePath } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Failure, FwError, MIB, type Settings, withDeadline } from "@fireworks/core";
import { setUpHost } from "@fireworks/deploy";
import { findDaemon, logFileIn } from "./daemon-file.ts";
import { createHome } from "./home.ts";

const START_MS = 600_000;
const POLL_MS = 50;
const ROTATE_LOG_BYTES = 16 * MIB;

/**
 * Starts the local platform in the background, and resolves with what `reach` finds once it takes calls.
 * Of several that start at once, the home's lock lets one live; the others wait for that one.
 */
export async function startDaemon<Found>(
  settings: Settings,
  say: (line: string) => void,
  reach: () => Promise<Found | undefined>,
): Promise<Found> {
  createHome(settings.home);
  await setUpHost(settings, say);
  say("Starting Fireworks");
  const overrun = () =>
    new FwError("DEADLINE_PASSED", `The platform did not answer within ${START_MS / 1000} s.`, {
      remedy: `See ${logFileIn(settings.home)}. \`fw down\` stops it.`,
    });
  for (const deadline = Date.now() + START_MS; Date.now() < deadline; await sleep(POLL_MS)) {
    if (!findDaemon(settings.home)) await withDeadline(launch(settings), deadline - Date.now(), overrun);
    const found = await reach();
    if (found) return found;
  }
  throw overrun();
}

/** Paths are absolute, since the daemon leaves the user's folder so as not to keep it busy. */
function asVariables({ home, cache, firecracker, host, port, vmm, egress, tls }: Settings): NodeJS.ProcessEnv {
  return {
    FW_HOME: home,
    FW_CACHE: cache,
    FW_FIRECRACKER: firecracker?.includes("/") ? resolvePath(firecracker) : firecracker,
    FW_HOST: host,
    FW_PORT: String(port),
    FW_VMM: vmm,
    FW_EGRESS: egress,
    FW_TLS_CERT: tls?.cert,
    FW_TLS_KEY: tls?.key,
  };
}

/** Resolves when the new process is ready, or has found another holding the lock. */
function launch(settings: Settings): Promise<void> {
  const logFile = logFileIn(settings.home);
  if ((statSync(logFile, { throwIfNoEntry: false })?.size ?? 0) > ROTATE_LOG_BYTES) renameSync(logFile, `${logFile}.1`);
  using undo = new DisposableStack();
  const log = undo.adopt(openSync(logFile, "a", 0o600), closeSync);
  const child = fork(new URL("./daemon-main.ts", import.meta.url), {
    detached: true,
    cwd: "/",
    env: { ...process.env, ...asVariables(settings) },
    stdio: ["ignore", log, log, "ipc"],
  });
  child.unref();
  child.channel?.unref();

  return new Promise((resolve, reject) => {
    let failure: Failure | undefined;
    child.on("message", (message) => {
      if (message === "ready") return resolve();
      failure = Failure.safeParse(message).data;
    });
    child.on("error", reject);
    child.on("close", (code, signal) => {
      if (failure?.code === "CONFLICT") return resolve();
      if (failure) return reject(FwError.fromFailure(failure));
      reject(
        new FwError("INTERNAL", `The platform ended as it started (${signal ?? code}).`, { remedy: `See ${logFile}.` }),
      );
    });
  });
}
