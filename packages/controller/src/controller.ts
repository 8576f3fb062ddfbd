import type { AddressInfo } from "node:net";
import { hostname } from "node:os";
import type { Bus } from "@fireworks/bus";
import { FwError, OPERATOR_NAMESPACE, regularly, type Settings, withDeadline } from "@fireworks/core";
import type { Store } from "@fireworks/store";
import type { FastifyInstance } from "fastify";
import type { Logger } from "pino";
import { Activator } from "./activator.ts";
import { addApi } from "./api/api.ts";
import { Catalog } from "./catalog.ts";
import { clusterView } from "./cluster/cluster-view.ts";
import { InvokerLink, type Patience } from "./cluster/invoker-link.ts";
import { recoverLostInvokers } from "./cluster/recovery.ts";
import { Roster } from "./cluster/roster.ts";
import { Deployer } from "./deployer.ts";
import { closeServer, createServer } from "./http/server.ts";
import { addTrigger } from "./trigger/trigger.ts";

const MINUTE_MS = 60_000;
const SWEEP_EVERY_MS = MINUTE_MS;
const REFRESH_EVERY_MS = 2000;
const RECORD_LAG_MS = 250;
const PATIENCE = { buildMs: 60 * MINUTE_MS, callMs: 30 * MINUTE_MS };

export interface ControllerOptions {
  id: string;
  settings: Pick<Settings, "host" | "port" | "placement" | "lostMs">;
  bus: Bus;
  store: Store;
  log: Logger;
  /** Facts about this process, for the status reply. */
  describe: () => object;
  patience?: Partial<Patience>;
}

/** Disposing answers those who still wait with 503, and closes the port. */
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
  const { id: controllerId, settings, bus, store, log } = options;
  const namespace = await store.namespaces.ensure(OPERATOR_NAMESPACE);
  const catalog = new Catalog(store);
  let draining = false;

  await using undo = new AsyncDisposableStack();
  const server = undo.adopt(
    createServer(log, () => draining),
    closeServer,
  );
  const { placement: policy, lostMs } = settings;
  const roster = undo.use(
    await Roster.open({ controllerId, bus, policy, lostMs, log, refresh: () => catalog.catchUp() }),
  );
  await catalog.refresh();
  const patience = { ...PATIENCE, ...options.patience };
  const link = undo.use(await InvokerLink.open({ bus, roster, controllerId, patience, api: () => advertised }));
  const deployer = new Deployer(store, catalog, link, roster);
  const activator = new Activator(link, catalog.keyring);

  const describe = (): object => ({ ...clusterView(roster), ...options.describe() });
  const recordLagMs = bus.isDurable ? RECORD_LAG_MS : 0;
  const services = { store, catalog, keyring: catalog.keyring, deployer, activator, recordLagMs, describe };
  addTrigger(server, services);
  addApi(server, services);
  const { address, advertised } = await listen(server, settings);

  const sweep = async (): Promise<unknown> => roster.controllers[0] === controllerId && store.sweep(Date.now());
  undo.use(regularly(SWEEP_EVERY_MS, sweep, (err) => log.error({ err }, "old records were not swept")));
  undo.use(
    regularly(
      REFRESH_EVERY_MS,
      () => catalog.refresh(),
      (err) => log.debug({ err }, "the store was not read"),
    ),
  );
  if (bus.isDurable) undo.use(recoverLostInvokers({ controllerId, roster, link, bus, store, log }));
  const resources = undo.move();

  return {
    address,
    url: `http://${address.host.includes(":") ? `[${address.host}]` : address.host}:${address.port}`,
    key: namespace.key,
    async drain(graceMs) {
      draining = true;
      await withDeadline(activator.settled(), graceMs, "the calls in flight").catch((error) => log.warn(error.message));
    },
    async [Symbol.asyncDispose]() {
      await using _ = resources;
      draining = true;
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
  const at = (wildcard: string) => ({ host: listensEverywhere ? wildcard : bound.address, port: bound.port });
  return { address: at("127.0.0.1"), advertised: at(hostname()) };
}
