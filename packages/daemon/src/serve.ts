import { join } from "node:path";
import type { Endpoint } from "@fireworks/cli/api-client.ts";
import { FwError, type Role, type Settings } from "@fireworks/core";
import { tryLock } from "@fireworks/native";
import { destination, pino } from "pino";
import { announceDaemon, findDaemon, withdrawDaemon } from "./daemon-file.ts";
import { createHome } from "./home.ts";
import { startPlatform } from "./platform.ts";

const STDERR = 2;

/** Runs the platform until a signal stops it, and resolves when all that it held is released. */
export async function serve(
  settings: Settings,
  role: Role,
  onReady: (endpoint: Endpoint | undefined) => void,
): Promise<void> {
  const { home } = settings;
  // The log's own failure, as on a full disk or a closed terminal, must not end the platform.
  const logFile = destination({ fd: STDERR, sync: true }).on("error", () => {});
  const log = pino({ level: settings.logLevel }, logFile);
  const stop = Promise.withResolvers<string | Error>();
  for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(signal, () => stop.resolve(signal));
  process.on("unhandledRejection", (err) => log.error({ err }, "a failure went unhandled"));
  process.on("uncaughtException", (err) => {
    log.fatal({ err }, "an exception went uncaught");
    stop.resolve(FwError.from(err));
  });

  createHome(home);
  using lock = tryLock(join(home, "daemon.lock"));
  if (!lock) {
    throw new FwError("CONFLICT", `Fireworks already runs in ${home} (pid ${findDaemon(home)?.pid ?? "unknown"}).`, {
      remedy: "Stop it with `fw down`, or choose another FW_HOME.",
    });
  }
  await using undo = new AsyncDisposableStack();
  announceDaemon(settings, role);
  undo.defer(() => withdrawDaemon(home));
  let announce = (): void => {};
  const platform = undo.use(await startPlatform(settings, role, log, () => announce()));
  announce = () => announceDaemon(settings, role, platform.endpoint);
  announce();
  undo.defer(() => {
    announce = () => {};
    announceDaemon(settings, role);
  });

  const { endpoint } = platform;
  if (endpoint && !settings.tls && !/^(?:localhost$|127\.|::1$)/.test(settings.host)) {
    log.warn({ host: settings.host }, "listening beyond loopback without TLS: keys travel in the clear");
  }
  log.info({ role, url: endpoint?.url }, "ready");
  onReady(endpoint);
  const cause = await stop.promise;
  if (cause instanceof Error) throw cause;
  log.info({ signal: cause }, "stopping");
}
