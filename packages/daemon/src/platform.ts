import { hostname } from "node:os";
import { type Bus, createInProcessBus, loadKafkaBus } from "@fireworks/bus";
import type { Endpoint } from "@fireworks/cli/api-client.ts";
import { addConsole } from "@fireworks/console";
import { type Controller, type ControllerOptions, startController } from "@fireworks/controller";
import { FwError, type Role, type Settings } from "@fireworks/core";
import type { Invoker } from "@fireworks/invoker";
import { cacheKey } from "@fireworks/native";
import { openStore, type Store } from "@fireworks/store";
import type { Logger } from "pino";
import { startHostInvoker } from "./start-invoker.ts";

export interface Platform extends AsyncDisposable {
  /** Absent for an invoker alone. */
  readonly endpoint: Endpoint | undefined;
}

export function checkRole(role: Role, { kafka, couchdb }: Settings): void {
  if (role === "all" || (kafka && couchdb)) return;
  throw new FwError("BAD_SETTING", `A separate ${role} needs both FW_KAFKA and FW_COUCHDB.`, {
    remedy: "`fw services up` starts both, and prints the settings.",
  });
}

/** A controller, an invoker or both, on the bus and the store that the settings name. */
export async function startPlatform(
  settings: Settings,
  role: Role,
  log: Logger,
  hooks: Pick<ControllerOptions, "onKeys" | "requireRoom"> = {},
): Promise<Platform> {
  const { home, egress, kafka, couchdb } = settings;
  const id = settings.name ?? defaultName(home);
  const services = {
    bus: kafka ? `Kafka at ${kafka.brokers.join(", ")}` : "in-process",
    store: couchdb ? `CouchDB at ${new URL(couchdb).origin}` : "SQLite",
  };
  let controller: Controller | undefined;
  let invoker: Invoker | undefined;
  const describe = (): object => ({ pid: process.pid, home, role, egress, ...services, ...invoker?.sandbox });

  await using undo = new AsyncDisposableStack();
  const store = undo.use(await openStore(settings));
  const bus = undo.use(await openBus(settings, store, log));
  const common = { id, settings, bus, store, log };
  if (role !== "invoker") {
    controller = undo.use(await startController({ ...common, ...hooks, describe, addPages: addConsole }));
  }
  if (role !== "controller") invoker = await startHostInvoker(undo, common, controller);
  // The controller stays until the invoker has gone, to pass on its last replies.
  undo.defer(async () => {
    await Promise.all([controller?.drain(settings.drainMs), invoker?.[Symbol.asyncDispose]()]);
  });

  const resources = undo.move();
  return {
    get endpoint() {
      return controller && { url: controller.url, key: controller.key };
    },
    [Symbol.asyncDispose]: () => resources.disposeAsync(),
  };
}

/** It is the same at every start and differs between two installations on one host, since it names their topics. */
function defaultName(home: string): string {
  const host = hostname().replace(/[^\w-]/g, "-");
  return `${host}-${cacheKey(home).slice(0, 6)}`;
}

async function openBus({ kafka }: Settings, { delivery }: Store, log: Logger): Promise<Bus> {
  const onError = (err: unknown): void => log.error({ err }, "a reader of the bus failed");
  if (!kafka) return createInProcessBus(onError);
  const payloads = {
    put: (payload: Buffer) => delivery.putPayload(payload),
    get: (name: string) => delivery.getPayload(name),
  };
  const kafkaBus = await loadKafkaBus();
  return kafkaBus.createKafkaBus(kafka, payloads, onError);
}
