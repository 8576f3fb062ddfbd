import { availableParallelism } from "node:os";
import { FwError, type HostState } from "@fireworks/core";
import type { Runner } from "@fireworks/delivery";
import { Dialer } from "@fireworks/streams";
import { CallRunner } from "./call-runner.ts";
import { Commands } from "./commands.ts";
import type { InvokerOptions } from "./contract.ts";
import { Grants } from "./grants.ts";
import { Jobs } from "./jobs.ts";
import type { Pool, PooledClone } from "./pool.ts";
import { Preparer } from "./preparer.ts";
import { Scheduler } from "./scheduler.ts";
import { Tenancy } from "./tenancy.ts";
import { Versions } from "./versions.ts";

/** A runtime that does not get to a message in this time is taken to be computing. */
const RESPONSIVE_MS = 100;
const EMULATION_SLOWDOWN = 20;

/** How the parts tell controllers of their state. */
export interface Reporting {
  /** The last measurement of the clones' memory. */
  residentMb(): HostState["residentMb"];
  announce(): Promise<void>;
  announceSoon(): void;
}

/** Disposing ends all work in hand, and stops every clone. It may be done twice. */
export interface Parts extends AsyncDisposable {
  runner: Runner;
  scheduler: Scheduler;
  versions: Versions;
}

/** Makes the parts of an invoker, and connects them to each other. */
export function createParts(options: InvokerOptions, reporting: Reporting): Parts {
  const { settings, store, templates, builder, log } = options;
  const { sandbox } = templates;
  const stop = new AbortController();
  const stopping = stop.signal;
  const tenancy = new Tenancy(sandbox, settings);
  const parallelStarts = 2 * availableParallelism();
  const patienceMs = RESPONSIVE_MS * (sandbox.accel === "emulated" ? EMULATION_SLOWDOWN : 1);
  const dialer = new Dialer(options.switchboard);

  const scheduler = new Scheduler({
    budgetMb: settings.memoryBudgetMb,
    overheadMb: sandbox.overheadMb,
    queueLength: settings.limits.queueLength,
    idleMs: settings.idleMs,
    parallelStarts,
    seatPatienceMs: patienceMs,
    log,
    onChange: reporting.announceSoon,
    onTemplateMissing: (pool) => versions.track(pool.version.id, preparer.replaceMissing(pool)),
  });
  const preparer: Preparer = new Preparer({
    builder,
    templates,
    scheduler,
    tenancy,
    log,
    stopping,
  });
  const grants = new Grants(store);
  const versions: Versions = new Versions({
    settings,
    store,
    templates,
    scheduler,
    preparer,
    grants,
    log,
    stopping,
  });
  const jobs = new Jobs({ network: templates.network, scheduler, preparer, parallelStarts, log });

  const state = (only?: Pool, returning?: PooledClone): HostState => ({
    vmm: sandbox.name,
    accel: sandbox.accel,
    takesTenants: tenancy.takesTenants,
    residentMb: reporting.residentMb(),
    address: settings.peerAddress,
    learnt: only ? undefined : versions.learnt,
    ...scheduler.state(only, returning),
  });
  const shared = { ...options, scheduler, versions, jobs, stopping };
  const calls = new CallRunner({
    ...shared,
    tenancy,
    grants,
    dialer,
    patienceMs,
    state,
    announceSoon: reporting.announceSoon,
  });
  const commands = new Commands({ ...shared, preparer, announce: reporting.announce });

  return {
    scheduler,
    versions,
    runner: {
      run: (invocation, mayStart) => calls.run(invocation, mayStart),
      obey: (command) => commands.obey(command),
      state: () => state(),
    },
    async [Symbol.asyncDispose]() {
      stop.abort(new FwError("UNAVAILABLE", "The platform is stopping."));
      await Promise.all([jobs[Symbol.asyncDispose](), scheduler[Symbol.asyncDispose]()]);
      await versions.settled();
      dialer[Symbol.dispose]();
      await preparer.discardAll();
    },
  };
}
