import { availableParallelism } from "node:os";
import {
  type FunctionVersion,
  FwError,
  type Invocation,
  invokerTopic,
  LIMITS,
  type ToController,
  type ToInvoker,
} from "@fireworks/core";
import type { Sandbox } from "@fireworks/snapshotter";
import type { Invoker, InvokerOptions, InvokerStatus } from "./contract.ts";
import { openSandbox } from "./open-sandbox.ts";
import { passParameters, refusal } from "./passer.ts";
import { type Member, Pool } from "./pool.ts";
import { Scheduler } from "./scheduler.ts";
import { Supply } from "./supply.ts";

const BUILD_MS = 60 * 60_000;
const VERIFY_STAGE = "restore a clone";

export async function startInvoker(options: InvokerOptions): Promise<Invoker> {
  await using stack = new AsyncDisposableStack();
  const worker = stack.use(new Worker(options, await openSandbox(stack, options)));
  await worker.adoptLiveVersions();
  stack.use(await options.bus.toInvokers.subscribe(invokerTopic(options.id), (message) => worker.receive(message)));
  const undo = stack.move();
  return { status: () => worker.status(), [Symbol.asyncDispose]: () => undo.disposeAsync() };
}

/** Acts on the invoker's topic. */
class Worker implements AsyncDisposable {
  readonly #options: InvokerOptions;
  readonly #sandbox: Sandbox;
  readonly #scheduler: Scheduler;
  readonly #stopping = new AbortController();
  readonly #pools = new Map<string, Pool>();
  /** The work in hand for each version. */
  readonly #tasks = new Map<string, Set<Promise<void>>>();

  constructor(options: InvokerOptions, sandbox: Sandbox) {
    const { settings, log } = options;
    this.#options = options;
    this.#sandbox = sandbox;
    this.#scheduler = new Scheduler({
      budgetMb: settings.memoryBudgetMb,
      overheadMb: sandbox.overheadMb,
      idleMs: settings.idleMs,
      parallelStarts: 2 * availableParallelism(),
      log,
    });
  }

  async adoptLiveVersions(): Promise<void> {
    for (const version of await this.#options.records.listLiveVersions()) {
      const pool = this.#poolOf(version);
      // A version whose secret has been deleted says so when it is called.
      const secrets = await pool.supply.currentSecrets().catch(() => undefined);
      if (secrets) this.#scheduler.keepSpares(pool, secrets);
    }
    await this.#sandbox.remove((versionId) => !this.#pools.has(versionId));
  }

  receive(message: ToInvoker): void {
    if (message.type === "invoke") this.#track(message.versionId, this.#invoke(message));
    else if (message.type === "retire") this.#inTurn(message.versionId, () => this.#retire(message.versionId));
    else this.#inTurn(message.version.id, () => this.#build(message.version, message.replyTo));
  }

  status(): InvokerStatus {
    return { vmm: this.#sandbox.vmm, accel: this.#sandbox.accel, ...this.#scheduler.status() };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#stopping.abort(new FwError("UNAVAILABLE", "The platform is stopping."));
    await this.#scheduler[Symbol.asyncDispose]();
    await Promise.all([...this.#tasks.values()].flatMap((tasks) => [...tasks]));
  }

  async #invoke(invocation: Invocation): Promise<void> {
    const { activationId, versionId, replyTo } = invocation;
    let member: Member;
    try {
      const pool = this.#pools.get(versionId) ?? this.#poolOf(await this.#storedVersion(versionId));
      member = await this.#scheduler.acquire(pool, await pool.supply.currentSecrets(), LIMITS.queueMs);
    } catch (error) {
      return this.#reply(replyTo, {
        type: "completed",
        activationId,
        outcome: refusal(invocation, this.#logged(error)),
      });
    }
    const startKind = this.#sandbox.vmm === "process" && member.kind === "snapshot" ? "cold" : member.kind;
    const { outcome, settled } = await passParameters(member, invocation, startKind);
    const replied = this.#reply(replyTo, { type: "completed", activationId, outcome });
    const isReusable = await settled;
    const logs = member.clone.logs.take();
    this.#scheduler.release(member, isReusable ? "used" : "broken");
    await replied;
    if (logs.length > 0) await this.#reply(replyTo, { type: "late-logs", activationId, logs });
  }

  /** The clone that proves the snapshot becomes the first spare. */
  async #build(version: FunctionVersion, replyTo: string): Promise<void> {
    const versionId = version.id;
    const pool = this.#poolOf(version);
    const { supply } = pool;
    const progress = (stage: string, ms?: number): void =>
      void this.#reply(replyTo, { type: "progress", versionId, stage, ms });
    supply.progress = progress;
    try {
      const member = await this.#scheduler.acquire(pool, await supply.currentSecrets(), BUILD_MS);
      const { network, restore, wake } = member.clone.timing;
      const verified = { name: VERIFY_STAGE, ms: Math.round(network + restore + wake) };
      const { report } = supply;
      this.#scheduler.release(member, "unused");
      if (!report) throw new Error("The snapshot was replaced while it was being proved.");
      progress(verified.name, verified.ms);
      await this.#reply(replyTo, {
        type: "built",
        versionId,
        report: { ...report, stages: [...report.stages, verified] },
      });
    } catch (error) {
      await this.#reply(replyTo, { type: "build-failed", versionId, failure: this.#logged(error).toFailure() });
    } finally {
      supply.progress = () => {};
    }
  }

  async #retire(versionId: string): Promise<void> {
    const pool = this.#pools.get(versionId);
    this.#pools.delete(versionId);
    if (pool) await this.#scheduler.retire(pool);
    await this.#sandbox.remove((id) => id === versionId);
  }

  #poolOf(version: FunctionVersion): Pool {
    const { records, log } = this.#options;
    const context = { sandbox: this.#sandbox, records, log, stopping: this.#stopping.signal };
    const pool = this.#pools.get(version.id) ?? new Pool(new Supply(context, version));
    this.#pools.set(version.id, pool);
    return pool;
  }

  async #storedVersion(versionId: string): Promise<FunctionVersion> {
    const version = await this.#options.records.getVersion(versionId);
    if (!version) throw new FwError("NOT_FOUND", "The function has been deleted.");
    return version;
  }

  async #reply(topic: string, message: ToController): Promise<void> {
    await this.#options.bus.toControllers.publish(topic, message).catch((error) => this.#logged(error));
  }

  #logged(thrown: unknown): FwError {
    const error = FwError.from(thrown);
    if (error.blame === "platform" && !this.#stopping.signal.aborted)
      this.#options.log.error({ err: thrown }, error.message);
    return error;
  }

  /** Runs `work` after all that is in hand for the version. */
  #inTurn(versionId: string, work: () => Promise<void>): void {
    this.#track(versionId, Promise.all(this.#tasks.get(versionId) ?? []).then(work));
  }

  #track(versionId: string, work: Promise<void>): void {
    const tasks = this.#tasks.get(versionId) ?? new Set();
    const task: Promise<void> = work
      .catch((error) => this.#logged(error))
      .then(() => {
        tasks.delete(task);
        if (tasks.size === 0) this.#tasks.delete(versionId);
      });
    this.#tasks.set(versionId, tasks.add(task));
  }
}
