import type { AddressInfo } from "node:net";
import type { Bus } from "@fireworks/bus";
import { FwError, OPERATOR_NAMESPACE, type Settings, withDeadline } from "@fireworks/core";
import type { Store } from "@fireworks/store";
import type { FastifyInstance } from "fastify";
import type { Logger } from "pino";
import { Activator } from "./activator.ts";
import { addApi } from "./api/api.ts";
import { Catalog } from "./catalog.ts";
import { Deployer } from "./deployer.ts";
import { closeServer, createServer } from "./http/server.ts";
import { InvokerLink, type Patience } from "./invoker-link.ts";
import { Keyring } from "./keyring.ts";
import { addTrigger } from "./trigger/trigger.ts";

const MINUTE_MS = 60_000;
const SWEEP_EVERY_MS = MINUTE_MS;
const PACE = { buildMs: 60 * MINUTE_MS, callMs: 30 * MINUTE_MS, retryPauseMs: 1000 };

export interface ControllerOptions {
  id: string;
  invokerId: string;
  settings: Pick<Settings, "host" | "port">;
  bus: Bus;
  store: Store;
  log: Logger;
  /** Facts about the rest of the installation, for the status reply. */
  describe: () => object;
  pace?: Partial<Patience & { retryPauseMs: number }>;
}

/** Disposing fails what still waits on the invoker, records it, and closes the port. */
export interface Controller extends AsyncDisposable {
  /** Where this host reaches the API. */
  readonly address: { host: string; port: number };
  readonly url: string;
  /** The operator's key. */
  readonly key: string;
  /** Answers new requests with 503, and gives the calls in flight up to `graceMs` to end. */
  drain(graceMs: number): Promise<void>;
}

export async function startController(options: ControllerOptions): Promise<Controller> {
  const { id: controllerId, invokerId, bus, store, log, describe } = options;
  const pace = { ...PACE, ...options.pace };
  const namespace = await store.namespaces.ensure(OPERATOR_NAMESPACE);
  const keyring = new Keyring();
  for (const known of await store.namespaces.list()) keyring.add(known);
  const catalog = await Catalog.load(store.releases);
  let draining = false;

  await using undo = new AsyncDisposableStack();
  const server = undo.adopt(
    createServer(log, () => draining),
    closeServer,
  );
  const link = undo.use(await InvokerLink.open({ bus, controllerId, invokerId, patience: pace }));
  const deployer = new Deployer(store, catalog, link);
  const activator = new Activator({ link, catalog, keyring, records: store.activations, log, ...pace });
  undo.use(sweepRegularly(store, log));

  const services = { store, catalog, keyring, deployer, activator, describe };
  addTrigger(server, services);
  addApi(server, services);
  const address = await listen(server, options.settings);
  const resources = undo.move();

  function stopTakingCalls(): void {
    draining = true;
    activator.stopRetrying();
  }

  return {
    address,
    url: `http://${address.host.includes(":") ? `[${address.host}]` : address.host}:${address.port}`,
    key: namespace.key,
    async drain(graceMs) {
      stopTakingCalls();
      await withDeadline(activator.settled(), graceMs, "the calls in flight").catch((error) => log.warn(error.message));
    },
    async [Symbol.asyncDispose]() {
      await using _ = resources;
      stopTakingCalls();
      await link[Symbol.asyncDispose]();
      await Promise.all([activator.settled(), deployer.settled()]);
    },
  };
}

async function listen(server: FastifyInstance, { host, port }: ControllerOptions["settings"]) {
  try {
    await server.listen({ host, port });
  } catch (cause) {
    throw new FwError("BAD_SETTING", `Cannot listen on ${host}:${port}: ${(cause as Error).message}`, {
      remedy: "Choose another FW_PORT or FW_HOST. Port 0 picks a free one.",
      cause,
    });
  }
  const bound = server.server.address() as AddressInfo;
  const listensEverywhere = bound.address === "0.0.0.0" || bound.address === "::";
  return { host: listensEverywhere ? "127.0.0.1" : bound.address, port: bound.port };
}

function sweepRegularly(store: Store, log: Logger): AsyncDisposable {
  let last = Promise.resolve();
  const timer = setInterval(() => {
    last = last.then(() => store.sweep(Date.now())).catch((err) => log.error({ err }, "old records were not swept"));
  }, SWEEP_EVERY_MS);
  return {
    async [Symbol.asyncDispose]() {
      clearInterval(timer);
      await last;
    },
  };
}
