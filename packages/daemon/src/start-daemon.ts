import { type ForkOptions, fork } from "node:child_process";
import { closeSync, openSync, renameSync, statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Failure, FwError, logFileIn, MIB, type Settings, variablesFor, withDeadline } from "@fireworks/core";
import { setUpHost } from "@fireworks/deploy";
import { IN_USER_NAMESPACE, isRootless } from "@fireworks/native";
import { findDaemon } from "./daemon-file.ts";
import { createHome } from "./home.ts";

const START_MS = 600_000;
const SERVICE_START_MS = 120_000;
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
  const overrun = (): FwError =>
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

/** For a platform that a service manager has just been told to start. */
export async function awaitDaemon(home: string): Promise<void> {
  for (const deadline = Date.now() + SERVICE_START_MS; Date.now() < deadline; await sleep(POLL_MS)) {
    const daemon = findDaemon(home);
    if (daemon?.endpoint || daemon?.role === "invoker") return;
  }
  throw new FwError("DEADLINE_PASSED", "The service is installed, but has not started.", {
    remedy: "`journalctl -u fireworks` says why.",
  });
}

/** Without root, a platform with a real sandbox runs in a user namespace, so Node.js is started through `unshare`. */
function launcherFor({ vmm }: Settings): ForkOptions {
  if (!isRootless || vmm === "process") return {};
  const [unshare, ...unshareArgs] = IN_USER_NAMESPACE;
  return { execPath: unshare, execArgv: [...unshareArgs, process.execPath, ...process.execArgv] };
}

/** Resolves when the new process is ready, or has found another holding the lock. */
function launch(settings: Settings): Promise<void> {
  const logFile = logFileIn(settings.home);
  if ((statSync(logFile, { throwIfNoEntry: false })?.size ?? 0) > ROTATE_LOG_BYTES) renameSync(logFile, `${logFile}.1`);
  using undo = new DisposableStack();
  const log = undo.adopt(openSync(logFile, "a", 0o600), closeSync);
  const child = fork(new URL("./daemon-main.ts", import.meta.url), {
    ...launcherFor(settings),
    detached: true,
    cwd: "/",
    env: { ...process.env, ...variablesFor(settings) },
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
