import { availableParallelism } from "node:os";
import {
  type FunctionVersion,
  FwError,
  type HostState,
  type Invocation,
  type InvokerCommand,
  LIMITS,
  type Outcome,
  outcomeOfFault,
  persist,
  type StreamPart,
  type ToController,
} from "@fireworks/core";
import type { Run, Runner, Withdrawal } from "@fireworks/delivery";
import type { Templates } from "@fireworks/snapshotter";
import type { InvokerOptions } from "./contract.ts";
import { Grants } from "./grants.ts";
import { Jobs } from "./jobs.ts";
import { passParameters } from "./passer.ts";
import type { Member, Pool } from "./pool.ts";
import { residentMemory } from "./resident-memory.ts";
import { Scheduler } from "./scheduler.ts";
import { Tenancy } from "./tenancy.ts";
import { Versions } from "./versions.ts";

const BUILD_MS = 60 * 60_000;
const VERIFY_STAGE = "restore a clone";

/** Ends a call's wait for a clone, because it is to run on another invoker. */
class CallWithdrawn extends Error {
  readonly to: string;

  constructor(to: string) {
    super(`The call is moving to the invoker ${to}.`);
    this.to = to;
  }
}

/** Runs calls and builds in this host's sandbox. */
export class Worker implements Runner, AsyncDisposable {
  onChange = (): void => {};
  announce = async (): Promise<void> => {};
  lastSender: Invocation["api"] | undefined;

  readonly #options: InvokerOptions;
  readonly #templates: Templates;
  readonly #tenancy: Tenancy;
  readonly #scheduler: Scheduler;
  readonly #versions: Versions;
  readonly #jobs: Jobs;
  readonly #stopping = new AbortController();
  #residentMb: HostState["residentMb"];
  #regranted = Promise.resolve();

  constructor(options: InvokerOptions, templates: Templates) {
    const { settings, store, log } = options;
    this.#options = options;
    this.#templates = templates;
    this.#tenancy = new Tenancy(templates.sandbox, settings);
    this.#scheduler = new Scheduler({
      budgetMb: settings.memoryBudgetMb,
      overheadMb: templates.sandbox.overheadMb,
      idleMs: settings.idleMs,
      parallelStarts: 2 * availableParallelism(),
      log,
      onChange: () => this.onChange(),
    });
    this.#jobs = new Jobs(templates, this.#scheduler, log);
    this.#versions = new Versions(
      { templates, tenancy: this.#tenancy, store, grants: new Grants(store), log, stopping: this.#stopping.signal },
      this.#scheduler,
    );
  }

  reconcile(): Promise<void> {
    return this.#versions.reconcile();
  }

  async measureMemory(): Promise<void> {
    this.#residentMb = await residentMemory(this.#scheduler.pids);
  }

  renewExpired(): Promise<void> {
    return this.#versions.renewExpired();
  }

  run(invocation: Invocation, mayStart: () => Promise<boolean>): Promise<Run | Withdrawal | undefined> {
    this.lastSender = invocation.api;
    const run = this.#run(invocation, mayStart);
    this.#versions.track(
      invocation.versionId,
      run.then((ended) => (ended && "lateLogs" in ended ? ended.lateLogs : undefined)),
    );
    return run;
  }

  obey(command: InvokerCommand): void {
    const versions = this.#versions;
    if (command.type === "build") {
      this.lastSender = command.api;
      versions.inTurn(command.version.id, () => this.#build(command.version, command.replyTo));
    } else if (command.type === "expect") {
      const prepare = async (pool: Pool): Promise<void> =>
        this.#scheduler.expect(pool, await pool.supply.currentSecrets());
      // Whatever goes wrong, the call itself will meet and report.
      versions.track(
        command.versionId,
        versions
          .find(command.versionId)
          .then(prepare)
          .catch(() => {}),
      );
    } else if (command.type === "job-admit" || command.type === "job-end") {
      versions.track(command.plan.versionId, this.#serveJob(command));
    } else if (command.type === "move") {
      this.#scheduler.withdrawStuck(command.versionId, new CallWithdrawn(command.to));
    } else if (command.type === "regrant") {
      // Calls that follow wait for it, so that none gets a clone with a rule that has been taken back.
      const regranted = () => persist(() => versions.regrant(), this.#stopping.signal);
      this.#regranted = this.#regranted.then(regranted).catch(() => {});
    } else if (command.type === "adopt") {
      versions.inTurn(command.versionId, async () =>
        versions.adopt(this.#inUse(await versions.find(command.versionId))),
      );
    } else {
      versions.inTurn(command.versionId, () => versions.retire(command.versionId, command.keepsSnapshot));
    }
  }

  state(only?: Pool, returning?: Member): HostState {
    return {
      vmm: this.#templates.sandbox.name,
      accel: this.#templates.sandbox.accel,
      takesTenants: this.#tenancy.takesTenants,
      residentMb: this.#residentMb,
      address: this.#options.settings.peerAddress,
      ...this.#scheduler.state(only, returning),
    };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#stopping.abort(new FwError("UNAVAILABLE", "The platform is stopping."));
    await Promise.all([this.#jobs[Symbol.asyncDispose](), this.#scheduler[Symbol.asyncDispose]()]);
    await this.#versions.settled();
  }

  async #run(invocation: Invocation, mayStart: () => Promise<boolean>): Promise<Run | Withdrawal | undefined> {
    const arrivedAt = performance.now();
    let member: Member;
    try {
      this.#tenancy.admit(invocation.facts.namespace);
      member = await (invocation.job
        ? this.#cloneInJob(invocation.versionId, invocation.job)
        : this.#cloneFromPool(invocation));
    } catch (error) {
      if (error instanceof CallWithdrawn) {
        const waitedHereMs = performance.now() - arrivedAt;
        return { to: error.to, waitedMs: (invocation.waitedMs ?? 0) + waitedHereMs };
      }
      const outcome = outcomeOfFault(invocation.facts, this.#logged(error, invocation.facts.activationId));
      if (!(await mayStart())) return undefined;
      // The state is taken after that wait, since its report will claim to take in every call that was read meanwhile.
      return { outcome, state: { ...this.state(), pools: [] }, lateLogs: Promise.resolve([]) };
    }
    if (!(await mayStart())) return void this.#scheduler.release(member, "unused");

    const startKind = member.kind === "snapshot" ? this.#templates.startKind : member.kind;
    // The controller notices a part that is lost, and cuts the response off.
    const sendPart = (part: StreamPart): void =>
      void this.#options.bus.toControllers.publish(invocation.replyTo, part).catch(() => {});
    const { outcome, settled } = await passParameters(member, invocation, startKind, sendPart);
    this.#logCall(invocation, outcome);
    return {
      outcome,
      state: this.state(member.pool, settled === true && !invocation.job ? member : undefined),
      lateLogs: this.#release(member, settled),
    };
  }

  async #cloneInJob(versionId: string, job: NonNullable<Invocation["job"]>): Promise<Member> {
    await this.#regranted;
    this.#inUse(await this.#versions.find(versionId));
    return this.#jobs.memberFor(job);
  }

  async #cloneFromPool({ versionId, facts, depth, waitedMs }: Invocation): Promise<Member> {
    // Finding the version and its secrets may need the store, and reports go out meanwhile.
    using _arrival = this.#scheduler.noteArrival(versionId, facts.memoryMb);
    await this.#regranted;
    const pool = this.#inUse(await this.#versions.find(versionId));
    const secrets = await pool.supply.currentSecrets();
    // This is not awaited, so the call stops counting as an arrival at the moment when it joins the pool's queue.
    return this.#scheduler.acquire(pool, secrets, LIMITS.queueMs, { depth, waitedMs });
  }

  /** Stopping a clone and starting a spare take time, so the reply gets a turn of the event loop to leave first. */
  async #release(member: Member, settled: Promise<boolean> | boolean): Promise<string[]> {
    const isReusable = await settled;
    if (!isReusable || member.pool.supply.version.fresh) await new Promise(setImmediate);
    const logs = member.clone.logs.take();
    this.#scheduler.release(member, isReusable ? "used" : "broken");
    if (settled !== true) this.onChange();
    return logs;
  }

  /** The clone that proves the snapshot becomes the first spare. */
  async #build(version: FunctionVersion, replyTo: string): Promise<void> {
    const versionId = version.id;
    const pool = this.#versions.poolOf(version);
    const { supply } = pool;
    const send = (message: ToController): Promise<number> => this.#options.bus.toControllers.publish(replyTo, message);
    const progress = (stage: string, ms?: number): void =>
      void send({ type: "progress", versionId, stage, ms }).catch(() => {});
    let reply: ToController;
    supply.progress = progress;
    try {
      await this.#regranted;
      const member = await this.#scheduler.acquire(pool, await supply.currentSecrets(), BUILD_MS);
      const { network, restore, wake } = member.clone.timing;
      const verified = { name: VERIFY_STAGE, ms: Math.round(network + restore + wake) };
      const { report } = this.#inUse(pool).supply;
      this.#scheduler.release(member, "unused");
      if (!report) throw new Error("The snapshot was replaced while it was being proved.");
      progress(verified.name, verified.ms);
      reply = { type: "built", versionId, report: { ...report, stages: [...report.stages, verified] } };
    } catch (error) {
      reply = { type: "build-failed", versionId, failure: this.#logged(error).toFailure() };
    }
    supply.progress = () => {};
    await persist(() => send(reply), this.#stopping.signal);
  }

  async #serveJob({ type, plan, replyTo }: Extract<InvokerCommand, { plan: object }>): Promise<void> {
    const { id: invokerId, bus } = this.#options;
    const findPool = (): Promise<Pool> => this.#regranted.then(() => this.#versions.find(plan.versionId));
    const done = type === "job-admit" ? this.#jobs.admit(plan, invokerId, findPool) : this.#jobs.end(plan.id);
    const failure = await done.catch((error) => FwError.from(error).toFailure());
    // The next job must be planned on what this one has taken or given back.
    await this.announce();
    const answer = {
      type: "job",
      jobId: plan.id,
      invokerId,
      stage: type === "job-admit" ? "admitted" : "ended",
      failure: failure ?? undefined,
    } as const;
    await persist(() => bus.toControllers.publish(replyTo, answer), this.#stopping.signal).catch(() => {});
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

  #inUse(pool: Pool): Pool {
    pool.demand.noteUse(performance.now(), this.#options.settings.idleMs);
    pool.supply.noteUse();
    return pool;
  }

  #logged(thrown: unknown, activationId?: string): FwError {
    const error = FwError.from(thrown);
    if (error.blame === "platform" && !this.#stopping.signal.aborted)
      this.#options.log.error({ err: thrown, activationId }, error.message);
    return error;
  }
}
