import {
  type HostState,
  type Invocation,
  LIMITS,
  type Outcome,
  outcomeOfFault,
  type StreamPart,
} from "@fireworks/core";
import type { Run, Withdrawal } from "@fireworks/delivery";
import type { InvokerOptions } from "./contract.ts";
import { noteFault } from "./faults.ts";
import type { Jobs } from "./jobs.ts";
import { type PassedCall, passParameters } from "./parameter-passer.ts";
import type { Pool, PooledClone } from "./pool.ts";
import type { Scheduler } from "./scheduler.ts";
import type { Tenancy } from "./tenancy.ts";
import type { Versions } from "./versions.ts";

export interface CallRunnerOptions extends InvokerOptions {
  scheduler: Scheduler;
  versions: Versions;
  jobs: Jobs;
  tenancy: Tenancy;
  stopping: AbortSignal;
  state(only?: Pool, returning?: PooledClone): HostState;
  announceSoon(): void;
}

/** Ends a call's wait for a clone, because it is to run on another invoker. */
export class CallWithdrawn extends Error {
  readonly to: string;

  constructor(to: string) {
    super(`The call is moving to the invoker ${to}.`);
    this.to = to;
  }
}

/** Takes one call through this host: waits for a clone, runs the call in it, and gives the clone back. */
export class CallRunner {
  readonly #options: CallRunnerOptions;

  constructor(options: CallRunnerOptions) {
    this.#options = options;
  }

  run(invocation: Invocation, mayStart: () => Promise<boolean>): Promise<Run | Withdrawal | undefined> {
    this.#options.onWorkFrom(invocation.api);
    const run = this.#run(invocation, mayStart);
    // The version is in use until the work that the call left running has ended too.
    const allOver = run.then((ended) => (ended && "lateLogs" in ended ? ended.lateLogs : undefined));
    this.#options.versions.track(invocation.versionId, allOver);
    return run;
  }

  async #run(invocation: Invocation, mayStart: () => Promise<boolean>): Promise<Run | Withdrawal | undefined> {
    const { scheduler, templates, settings, state } = this.#options;
    const arrivedAt = performance.now();
    let pooled: PooledClone;
    try {
      pooled = await this.#cloneFor(invocation);
    } catch (error) {
      if (!(error instanceof CallWithdrawn)) return this.#refuse(invocation, error, mayStart);
      const waitedHereMs = performance.now() - arrivedAt;
      return { to: error.to, waitedMs: (invocation.waitedMs ?? 0) + waitedHereMs };
    }
    if (!(await mayStart())) {
      scheduler.release(pooled, "unused");
      return undefined;
    }

    const { outcome, isReusable } = await passParameters(pooled, invocation, {
      startKind: pooled.kind === "snapshot" ? templates.startKind : pooled.kind,
      limits: settings.limits,
      sendPart: (part) => this.#sendPart(invocation, part),
    });
    this.#logCall(invocation, outcome);
    const isBackAtOnce = isReusable === true && !invocation.job;
    return {
      outcome,
      state: state(pooled.pool, isBackAtOnce ? pooled : undefined),
      lateLogs: this.#release(pooled, isReusable),
    };
  }

  async #cloneFor({ versionId, facts, depth, waitedMs, job }: Invocation): Promise<PooledClone> {
    const { scheduler, versions, jobs, tenancy, settings } = this.#options;
    tenancy.admit(facts.namespace);
    // Finding the version and its secrets may need the store, and reports go out meanwhile. A job's memory is counted.
    using _arrival = job ? undefined : scheduler.noteArrival(versionId, facts.memoryMb);
    const pool = await versions.find(versionId);
    pool.noteUse(settings.idleMs);
    if (job) return jobs.take(job.id, job.rank);
    const secrets = await pool.source.currentSecrets();
    // This is not awaited, so the call stops counting as an arrival at the moment when it joins the pool's queue.
    return scheduler.acquire(pool, secrets, LIMITS.queueMs, { depth, waitedMs });
  }

  async #refuse({ facts }: Invocation, reason: unknown, mayStart: () => Promise<boolean>): Promise<Run | undefined> {
    const outcome = outcomeOfFault(facts, noteFault(this.#options, reason, facts.activationId));
    if (!(await mayStart())) return undefined;
    // The state is taken after that wait, since its report will claim to take in every call that was read meanwhile.
    const state = { ...this.#options.state(), pools: [] };
    return { outcome, state, lateLogs: Promise.resolve([]) };
  }

  /** The controller notices a part that is lost, by its index, and cuts the response off. */
  #sendPart({ replyTo }: Invocation, part: StreamPart): void {
    const { bus, log } = this.#options;
    bus.toControllers.publish(replyTo, part).catch((err) => log.debug({ err }, "a part of a response was lost"));
  }

  /** Returns the output of the work that the call left running. */
  async #release(pooled: PooledClone, verdict: PassedCall["isReusable"]): Promise<string[]> {
    const isReusable = await verdict;
    // Stopping a clone and starting a spare take time, so the reply gets a turn of the event loop to leave first.
    if (!isReusable || pooled.pool.version.fresh) await new Promise(setImmediate);
    const logs = pooled.clone.logs.take();
    this.#options.scheduler.release(pooled, isReusable ? "used" : "broken");
    // Otherwise the report that went with the reply has told the controller already.
    if (verdict !== true) this.#options.announceSoon();
    return logs;
  }

  #logCall({ facts }: Invocation, { status, failure, startKind, timing }: Outcome): void {
    const { activationId, namespace, name, trace } = facts;
    const fields = {
      activationId,
      traceId: trace?.traceId,
      namespace,
      function: name,
      status,
      reason: failure?.code,
      startKind,
      timing,
    };
    this.#options.log[status === "success" ? "debug" : "info"](fields, "a call ended");
  }
}
