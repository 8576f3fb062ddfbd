import { join } from "node:path";
import type { Endpoint } from "@fireworks/cli/api-client.ts";
import { FwError, type Role, type Settings } from "@fireworks/core";
import { tryLock } from "@fireworks/native";
import { destination, type Logger, pino } from "pino";
import { announceDaemon, findDaemon, withdrawDaemon } from "./daemon-file.ts";
import { DiskReserve } from "./disk-reserve.ts";
import { createHome } from "./home.ts";
import { type Platform, startPlatform } from "./platform.ts";

const STDERR = 2;
const LOOPBACK = /^(?:localhost$|127\.|::1$)/;

/** Runs the platform until a signal stops it, and resolves when all that it held is released. */
export async function serve(
  settings: Settings,
  role: Role,
  onReady: (endpoint: Endpoint | undefined) => void,
): Promise<void> {
  const { home } = settings;
  const log = openLog(settings);
  const stopped = listenForStop(log);

  createHome(home);
  using lock = tryLock(join(home, "daemon.lock"));
  if (!lock) {
    throw new FwError("CONFLICT", `Fireworks already runs in ${home} (pid ${findDaemon(home)?.pid ?? "unknown"}).`, {
      remedy: "Stop it with `fw down`, or choose another FW_HOME.",
    });
  }
  await using undo = new AsyncDisposableStack();
  const { requireRoom } = undo.use(await DiskReserve.open(home));
  announceDaemon(settings, role);
  undo.defer(() => withdrawDaemon(home));

  // The daemon's file has an endpoint only while the platform takes calls, so that no command tries one that is
  // starting or stopping. The file is written again whenever the keys change.
  let serving: Platform | undefined;
  function announceEndpoint(): void {
    if (serving) announceDaemon(settings, role, serving.endpoint);
  }
  const platform = undo.use(await startPlatform(settings, role, log, { onKeys: announceEndpoint, requireRoom }));
  serving = platform;
  announceEndpoint();
  undo.defer(() => {
    serving = undefined;
    announceDaemon(settings, role);
  });

  const { endpoint } = platform;
  if (endpoint && !settings.tls && !LOOPBACK.test(settings.host)) {
    log.warn({ host: settings.host }, "listening beyond loopback without TLS: keys travel in the clear");
  }
  log.info({ role, url: endpoint?.url }, "ready");
  onReady(endpoint);
  const cause = await stopped;
  if (cause instanceof Error) throw cause;
  log.info({ signal: cause }, "stopping");
}

function openLog({ logLevel }: Settings): Logger {
  const stderr = destination({ fd: STDERR, sync: true });
  // The log's own failure, as on a full disk or a closed terminal, must not end the platform.
  stderr.on("error", () => {});
  return pino({ level: logLevel }, stderr);
}

/**
 * Resolves with the reason to stop: a signal's name, or an uncaught exception, after which the platform still stops in
 * good order. An unhandled rejection is only logged.
 */
function listenForStop(log: Logger): Promise<string | Error> {
  const { promise, resolve } = Promise.withResolvers<string | Error>();
  for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(signal, () => resolve(signal));
  process.on("unhandledRejection", (err) => log.error({ err }, "a failure went unhandled"));
  process.on("uncaughtException", (err) => {
    log.fatal({ err }, "an exception went uncaught");
    resolve(FwError.from(err));
  });
  return promise;
}
