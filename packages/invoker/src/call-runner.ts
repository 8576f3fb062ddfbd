import { setTimeout as sleep } from "node:timers/promises";
import {
  FwError,
  type HostState,
  type Invocation,
  LIMITS,
  type Outcome,
  outcomeOfFault,
  type StreamPart,
  withDeadline,
} from "@fireworks/core";
import type { Run, Withdrawal } from "@fireworks/delivery";
import type { Dialer } from "@fireworks/streams";
import type { InvokerOptions } from "./contract.ts";
import { noteFault } from "./faults.ts";
import type { Grants } from "./grants.ts";
import type { Jobs } from "./jobs.ts";
import { passParameters } from "./parameter-passer.ts";
import type { PassedCall } from "./passed-call.ts";
import { hasLeftovers, type Pool, type PooledClone } from "./pool.ts";
import { passRequest } from "./request-passer.ts";
import type { Scheduler } from "./scheduler.ts";
import type { Tenancy } from "./tenancy.ts";
import type { Versions } from "./versions.ts";

const FULL_DISK_PAUSE_MS = 2000;
const REPLY_FIRST_MS = 5;

export interface CallRunnerOptions extends InvokerOptions {
  scheduler: Scheduler;
  versions: Versions;
  jobs: Jobs;
  tenancy: Tenancy;
  grants: Grants;
  dialer: Dialer;
  /** How long a runtime that is not computing may take to get to a message. */
  patienceMs: number;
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
    const { scheduler, state } = this.#options;
    const arrivedAt = performance.now();
    let pooled: PooledClone;
    try {
      pooled = await this.#cloneOnceThereIsRoom(invocation);
    } catch (error) {
      if (!(error instanceof CallWithdrawn)) return this.#refuse(invocation, error, mayStart);
      const waitedHereMs = performance.now() - arrivedAt;
      return { to: error.to, waitedMs: (invocation.waitedMs ?? 0) + waitedHereMs };
    }
    const seatedAt = performance.now();
    let isConfirmed = pooled.pool.concurrency === 1 || invocation.job !== undefined;
    const confirm = (): void => {
      if (!isConfirmed) scheduler.confirm(pooled, performance.now() - seatedAt);
      isConfirmed = true;
    };
    if (!(await mayStart())) {
      confirm();
      scheduler.release(pooled, "unused");
      return undefined;
    }

    const { outcome, isReusable, lateLogs } = await this.#pass(pooled, invocation, confirm);
    confirm();
    this.#logCall(invocation, outcome);
    const { pool } = pooled;
    // A broken clone that calls share is given back at once too, so that no other call joins it meanwhile.
    if (isReusable ? !pool.version.fresh : pool.concurrency > 1) {
      scheduler.release(pooled, isReusable ? "used" : "broken");
      return { outcome, state: state(pool), lateLogs };
    }
    const isBackAtOnce = isReusable && !invocation.job && !hasLeftovers(pooled);
    return {
      outcome,
      state: state(pool, isBackAtOnce ? pooled : undefined),
      lateLogs: this.#releaseLater(pooled, isReusable).then(() => lateLogs),
    };
  }

  async #pass(pooled: PooledClone, invocation: Invocation, onWaiting: () => void): Promise<PassedCall> {
    const { templates, settings, dialer, patienceMs } = this.#options;
    const { limits } = settings;
    // Waiting for a rehearsal counts as queueing. If it failed, the call fails as it is passed.
    if (pooled.rehearsed) await Promise.allSettled([pooled.rehearsed]);
    const calls = pooled.pool.source.callsOf(pooled);
    const kind = calls.hasServed ? "warm" : pooled.kind;
    calls.hasServed = true;

    const startKind = kind === "snapshot" ? templates.startKind : kind;
    const options = { pooled, calls, invocation, startKind, limits, onWaiting };
    const { streamKey } = invocation;
    if (streamKey) return passRequest({ ...options, dialer, streamKey, patienceMs });
    return passParameters(options, (part) => this.#sendPart(invocation, part));
  }

  /** An asynchronous call has been promised a run, so it waits out a full disk as it would any wait for a clone. */
  async #cloneOnceThereIsRoom(invocation: Invocation): Promise<PooledClone> {
    const deadline = performance.now() + LIMITS.queueMs;
    for (;;) {
      try {
        return await this.#responsiveCloneFor(invocation);
      } catch (error) {
        const isAsync = invocation.facts.inputShape !== undefined;
        const canWait = (isAsync || invocation.isKept) && performance.now() < deadline;
        if (!canWait || FwError.from(error).code !== "DISK_FULL") throw error;
      }
      await sleep(FULL_DISK_PAUSE_MS, undefined, { signal: this.#options.stopping });
    }
  }

  /**
   * Work that an earlier call has left may be computing, which would hold this call up. Such a clone is kept out of use
   * until it answers, and the call waits for another.
   */
  async #responsiveCloneFor(invocation: Invocation): Promise<PooledClone> {
    const { scheduler, patienceMs } = this.#options;
    for (;;) {
      const pooled = await this.#cloneFor(invocation);
      if (!pooled.calls?.hasLeftovers || pooled.calls.isShared) return pooled;
      const answer = pooled.calls.ping(pooled.pool.version.timeoutMs);
      const isResponsive = await withDeadline(answer, patienceMs, "a clone").catch(() => false);
      if (isResponsive) return pooled;
      answer.then((isFit) => scheduler.release(pooled, isFit ? "used" : "broken"));
    }
  }

  async #cloneFor({ versionId, facts, depth, waitedMs, job }: Invocation): Promise<PooledClone> {
    const { scheduler, versions, jobs, tenancy, grants, settings } = this.#options;
    tenancy.admit(facts.namespace);
    // Finding the version and its secrets may need the store, and reports go out meanwhile. A job's memory is counted.
    using _arrival = job ? undefined : scheduler.noteArrival(versionId, facts.memoryMb);
    const pool = await versions.find(versionId);
    grants.admit(facts);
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

  /** For a clone that will not serve again. */
  async #releaseLater(pooled: PooledClone, isFit: boolean): Promise<void> {
    // Stopping a clone and starting a spare take time, so the record is committed, and the reply leaves, first.
    await sleep(REPLY_FIRST_MS);
    this.#options.scheduler.release(pooled, isFit ? "used" : "broken");
    this.#options.announceSoon();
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
