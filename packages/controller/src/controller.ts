import { join } from "node:path";
import type { Bus } from "@fireworks/bus";
import {
  type ApiAddress,
  FwError,
  type InvokerReport,
  keptRecord,
  LIMITS,
  OPERATOR_NAMESPACE,
  regularly,
  type Settings,
  urlOfApi,
  withDeadline,
} from "@fireworks/core";
import { Outbox } from "@fireworks/delivery";
import { ObjectFolder } from "@fireworks/pipelines/server";
import type { Store } from "@fireworks/store";
import { Switchboard } from "@fireworks/streams";
import type { FastifyInstance } from "fastify";
import type { Logger } from "pino";
import { ActionCode } from "./action-code.ts";
import { addApi } from "./api/api.ts";
import { addObjectRoutes } from "./api/objects.ts";
import { describeRoutes } from "./api/openapi.ts";
import { CallStarter } from "./calls/call-starter.ts";
import { OwnRecords } from "./calls/own-records.ts";
import { Quotas } from "./calls/quotas.ts";
import { Catalog } from "./catalog.ts";
import { Changes } from "./changes.ts";
import { clonesView, clusterView } from "./cluster/cluster-view.ts";
import { InvokerLink, type Patience } from "./cluster/invoker-link.ts";
import { recoverLostInvokers } from "./cluster/recovery.ts";
import { Roster } from "./cluster/roster.ts";
import { CodeQuota } from "./code-quota.ts";
import { Deployer } from "./deployer.ts";
import { isFunctionsHost } from "./domains.ts";
import { BuiltIns } from "./feeds/built-ins.ts";
import { runFeeds } from "./feeds/feed-runner.ts";
import { HeldBytes } from "./http/held-bytes.ts";
import { listen } from "./http/listen.ts";
import { closeWithGrace, createServer } from "./http/server.ts";
import { addFunctionRoutes } from "./ingress/function-routes.ts";
import { addWebActions } from "./ingress/web-action.ts";
import { addLambdaInvoke } from "./lambda/invoke-route.ts";
import { Metrics } from "./metrics.ts";
import { Releaser } from "./releaser.ts";
import type { Services } from "./services.ts";
import { openTracer } from "./tracing/call-tracer.ts";

const MINUTE_MS = 60_000;
const SWEEP_EVERY_MS = MINUTE_MS;
const OBJECT_SWEEP_MS = 60 * MINUTE_MS;
const REFRESH_EVERY_MS = 2000;
const RECORD_LAG_MS = 250;
const PATIENCE = { buildMs: 60 * MINUTE_MS, callMs: 30 * MINUTE_MS };

export interface ControllerOptions {
  id: string;
  settings: Pick<
    Settings,
    | "home"
    | "host"
    | "port"
    | "tls"
    | "placement"
    | "lostMs"
    | "egress"
    | "blockingMs"
    | "limits"
    | "domain"
    | "trustedProxies"
  >;
  bus: Bus;
  store: Store;
  log: Logger;
  /** Facts about this process, for the status reply. */
  describe: () => object;
  /** Called when the operator's key may have been replaced. */
  onKeys?: (() => void) | undefined;
  /** Throws while this host's disk has no room for new work. */
  requireRoom?: (() => void) | undefined;
  /** Adds routes that are no part of the API, such as the console's. */
  addPages?: (server: FastifyInstance) => void;
  patience?: Partial<Patience>;
}

/** Disposing answers those who still wait with 503, and closes the port. */
export interface Controller extends AsyncDisposable {
  /** Where this host reaches the API. */
  readonly address: ApiAddress;
  readonly url: string;
  /** For an invoker in this process. */
  readonly switchboard: Switchboard;
  /** The operator's key. */
  readonly key: string;
  /** Answers new requests with 503, and gives the calls in flight up to `graceMs` to end. */
  drain(graceMs: number): Promise<void>;
}

export async function startController(options: ControllerOptions): Promise<Controller> {
  const { id: controllerId, settings, bus, store, log, requireRoom = () => {} } = options;
  const { limits } = settings;
  await store.namespaces.ensure(OPERATOR_NAMESPACE);
  const catalog = new Catalog(store, settings.domain, limits.definedBytes);
  let draining = false;

  await using undo = new AsyncDisposableStack();
  const tracer = undo.use(await openTracer(log));
  const metrics: Metrics = new Metrics(() => clusterView(roster));
  const held = new HeldBytes(limits.heldBytes);
  const server = createServer({
    log,
    held,
    trustedProxies: settings.trustedProxies,
    isDraining: () => draining,
    requireRoom,
    isFunctionsHost: (host) => isFunctionsHost(catalog, host),
    onError: (reason) => metrics.noteError(reason),
  });
  undo.defer(() => closeWithGrace(server.server));
  const switchboard = undo.use(new Switchboard());
  const { placement: policy, lostMs } = settings;
  const roster = undo.use(
    await Roster.open({ controllerId, bus, policy, lostMs, log, refresh: () => catalog.catchUp() }),
  );
  await catalog.refresh();
  const patience = { ...PATIENCE, ...options.patience };
  const outbox = bus.isDurable ? undefined : new Outbox(store);
  const leftCalls = (await outbox?.recover()) ?? [];
  const link = undo.use(
    await InvokerLink.open({
      bus,
      outbox,
      activations: store.activations,
      roster,
      controllerId,
      patience,
      webLifetimeMs: limits.webLifetimeMs,
      async onRecord(record) {
        const kept = await keptRecord(record);
        if (!catalog.predatesNamespace(record)) metrics.noteCall(kept);
        tracer.noteCall(kept);
      },
      api: () => advertised,
    }),
  );
  const changes = new Changes(catalog, roster);
  const builtIns = new BuiltIns({ catalog, changes, store, egress: settings.egress, limits });
  const records = undo.use(
    new OwnRecords({ controllerId, store, roster, log, onRecord: (record) => tracer.noteCall(record) }),
  );
  const quotas = new Quotas(catalog, requireRoom);
  const callStarter = new CallStarter({
    calls: link.calls,
    dispatcher: link.dispatcher,
    catalog,
    quotas,
    held,
    records,
    limits,
    beginTrace: (traceId) => tracer.beginTrace(traceId),
    runBuiltIn: (...args) => builtIns.run(...args),
  });
  const objects = new ObjectFolder(join(settings.home, "objects"), limits.objectBytes);
  const quota = new CodeQuota(store, catalog, limits.storedCodeBytes);
  const code = new ActionCode(store.sealer, quota, limits.codeBytes);
  const readyInvokers = (): InvokerReport[] => roster.readyInvokers;
  const releaser = new Releaser({ store, catalog, link, changes, quota, readyInvokers });
  const services: Services = {
    store,
    catalog,
    changes,
    builtIns,
    records,
    quotas,
    callStarter,
    metrics,
    tracer,
    objects,
    switchboard,
    tlsPort: () => (advertised.tls ? advertised.port : undefined),
    limits,
    jobs: link.jobs,
    readyInvokers,
    clonesOf: (versionId) => clonesView(roster, versionId),
    keyring: catalog.keyring,
    deployer: new Deployer({ store, catalog, link, changes, code, releaser, limits }),
    code,
    blockingMs: settings.blockingMs,
    recordLagMs: bus.isDurable ? RECORD_LAG_MS : 0,
    describe: () => ({ ...clusterView(roster), tlsUrl: advertised.tls && urlOfApi(advertised), ...options.describe() }),
  };
  await addRoutes(server, services, options.addPages);
  const { local: address, advertised } = await listen(undo, server, settings, switchboard);
  const closing = new AbortController();
  undo.defer(() => closing.abort());
  link.calls.resume(leftCalls, closing.signal);
  // This comes after the outbox's calls have been taken up, since some of those are the steps of these sequences.
  const takeAbandoned = (): Promise<void> => records.takeAbandoned((left) => callStarter.resume(left));
  undo.defer(() => void callStarter.stop());
  await takeAbandoned();
  catalog.keyring.onChange = () => {
    metrics.forgetAllBut(catalog.keyring.names);
    options.onKeys?.();
  };

  // Work that only one controller should do falls to the one whose name sorts first.
  const isInCharge = (): boolean => roster.controllers[0] === controllerId;
  const every = (ms: number, work: () => Promise<unknown>): void => {
    undo.use(regularly(ms, work, (err) => logUpkeepFault(log, err)));
  };
  every(SWEEP_EVERY_MS, async () => {
    if (!isInCharge()) return;
    await store.sweep(Date.now());
    // Calls from before an outage need their payloads and claims, however old, until they have been taken over and begun.
    if (roster.servingMs > lostMs + 2 * LIMITS.queueMs) await store.delivery.sweep(Date.now());
  });
  every(OBJECT_SWEEP_MS, () => objects.sweep(Date.now()));
  every(REFRESH_EVERY_MS, () => catalog.refresh());
  every(settings.lostMs, async () => draining || takeAbandoned());
  if (bus.isDurable) {
    undo.use(recoverLostInvokers({ controllerId, roster, dispatcher: link.dispatcher, bus, store, log }));
  }
  const isOnDuty = (): boolean => !draining && isInCharge() && services.readyInvokers().length > 0;
  const feeds = undo.use(runFeeds({ ...services, log, isOnDuty }));
  const resources = undo.move();

  return {
    address,
    url: urlOfApi(address),
    switchboard,
    get key() {
      return catalog.keyring.keyOf(OPERATOR_NAMESPACE);
    },
    async drain(graceMs) {
      draining = true;
      await feeds[Symbol.asyncDispose]();
      await withDeadline(callStarter.stop(), graceMs, "the calls in flight").catch((error) => log.warn(error.message));
    },
    async [Symbol.asyncDispose]() {
      await using _ = resources;
      draining = true;
      await link[Symbol.asyncDispose]();
      await Promise.all([callStarter.stop(), changes.settled()]);
    },
  };
}

async function addRoutes(
  server: FastifyInstance,
  services: Services,
  addPages: ControllerOptions["addPages"],
): Promise<void> {
  // Pages come first, since every route that is added after `describeRoutes` is in the API's document.
  addPages?.(server);
  await describeRoutes(server);
  addFunctionRoutes(server, services);
  addWebActions(server, services);
  addLambdaInvoke(server, services);
  addApi(server, services);
  addObjectRoutes(server, services);
}

/** While a service is away, upkeep fails every few seconds and recovers by itself, so that is not logged as an error. */
function logUpkeepFault(log: Logger, err: unknown): void {
  const level = FwError.from(err).status === 503 ? "debug" : "error";
  log[level]({ err }, "upkeep failed");
}
