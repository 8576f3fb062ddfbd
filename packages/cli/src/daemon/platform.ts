import { createInProcessBus } from "@fireworks/bus";
import { startController } from "@fireworks/controller";
import { FwError, type Settings } from "@fireworks/core";
import type { Invoker, InvokerOptions, InvokerStatus } from "@fireworks/invoker";
import { openSqliteStore } from "@fireworks/store";
import type { Logger } from "pino";
import type { Endpoint } from "../api-client.ts";

export type Description = InvokerStatus & { pid: number; home: string; egress: Settings["egress"] };

export interface Platform extends Endpoint, AsyncDisposable {}

const ID = "local";
/** How long calls in flight get to end when the platform stops. */
const DRAIN_MS = 10_000;

/** A controller and an invoker in this process, on SQLite and the in-process bus. */
export async function startPlatform(
  settings: Settings,
  log: Logger,
  startInvoker: (options: InvokerOptions) => Promise<Invoker>,
): Promise<Platform> {
  let invoker: Invoker | undefined;
  function describe(): Description {
    if (!invoker) throw new FwError("UNAVAILABLE", "The platform is starting.");
    return { pid: process.pid, home: settings.home, egress: settings.egress, ...invoker.status() };
  }

  // Undone in reverse: calls drain, the invoker ends the rest, the controller records them, the store closes.
  await using undo = new AsyncDisposableStack();
  const store = undo.use(await openSqliteStore(settings.home));
  const bus = undo.use(createInProcessBus((err) => log.error({ err }, "a reader of the bus failed")));
  const controller = undo.use(await startController({ id: ID, invokerId: ID, settings, bus, store, log, describe }));
  const apiAddress = () => controller.address;
  invoker = undo.use(await startInvoker({ id: ID, settings, bus, records: store, log, apiAddress }));
  undo.defer(() => controller.drain(DRAIN_MS));

  const resources = undo.move();
  return { url: controller.url, key: controller.key, [Symbol.asyncDispose]: () => resources.disposeAsync() };
}
