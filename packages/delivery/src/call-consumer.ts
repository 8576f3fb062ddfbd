import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import {
  type ActivationRecord,
  type Invocation,
  invokerTopic,
  type Outcome,
  retryUntilAborted,
  withDeadline,
} from "@fireworks/core";
import { claimName, nextAttempt, withEarlierLogs } from "./attempts.ts";
import type { DeliveryOptions } from "./journal.ts";
import { Membership } from "./membership.ts";
import { Outbox } from "./outbox.ts";
import type { Ownership } from "./ownership.ts";
import type { Run, Runner, Withdrawal } from "./runner.ts";

const FIRST_RETRY_PAUSE_MS = 1000;
const MAX_RETRY_PAUSE_MS = 60_000;
/** How long a stopping invoker tries to record its last calls. On a durable bus a controller does the rest. */
const LAST_RECORDS_MS = 10_000;

export interface CallConsumerOptions extends DeliveryOptions {
  /** The pause before the first retry. It doubles with each one. */
  retryPauseMs?: number;
}

/** Takes an invoker's calls from the bus, runs each at most once, and gives it its record and its reply. */
export class CallConsumer implements AsyncDisposable {
  readonly #options: CallConsumerOptions;
  readonly #runner: Runner;
  readonly #membership: Membership;
  readonly #outbox: Outbox;
  readonly #calls = new Set<Promise<void>>();
  readonly #draining = new AbortController();
  readonly #closed = new AbortController();
  #hasDrained = false;

  private constructor(options: CallConsumerOptions, runner: Runner) {
    this.#options = options;
    this.#runner = runner;
    this.#outbox = new Outbox(options.store);
    this.#membership = new Membership(options, runner, (...call) => this.#take(...call));
    setMaxListeners(0, this.#draining.signal, this.#closed.signal);
  }

  /** Resolves when the controllers can hear of the invoker. */
  static async open(options: CallConsumerOptions, runner: Runner): Promise<CallConsumer> {
    await using stack = new AsyncDisposableStack();
    const consumer = stack.use(new CallConsumer(options, runner));
    await consumer.#membership.join();
    stack.move();
    return consumer;
  }

  /** Tells the controllers of the invoker's state at once. */
  announce(): Promise<void> {
    return this.#membership.announce();
  }

  /** Tells them in a moment, so that several changes share one announcement. */
  announceSoon(): void {
    this.#membership.announceSoon();
  }

  /** Asks for no more calls, and gives those in hand up to `graceMs`. Stop the runner after this, and then the consumer. */
  async drain(graceMs: number): Promise<void> {
    this.#draining.abort();
    this.#membership.isDraining = true;
    await this.#membership.announce();
    await this.#idle(graceMs);
    this.#hasDrained = true;
    if (this.#options.bus.isDurable) this.#membership.giveUpCalls();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#draining.abort();
    await this.#idle(LAST_RECORDS_MS);
    this.#closed.abort();
    await this.#membership[Symbol.asyncDispose]();
  }

  async #idle(ms: number): Promise<void> {
    const emptied = async (): Promise<void> => {
      while (this.#calls.size > 0) await Promise.all(this.#calls);
    };
    await withDeadline(emptied(), ms, "the calls in hand").catch((error) => this.#options.log.warn(error.message));
  }

  #take(invocation: Invocation, position: number, ownership: Ownership): void {
    const { activationId } = invocation.facts;
    const served: Promise<void> = this.#serve(invocation, position, ownership)
      .catch((err) => this.#options.log.error({ err, activationId }, "a call was left unfinished"))
      .finally(() => this.#calls.delete(served));
    this.#calls.add(served);
  }

  async #serve(given: Invocation, position: number, ownership: Ownership): Promise<void> {
    const invocation = given.previous ? await this.#whenDue(given, given.previous) : given;
    if (!invocation) return this.#abandonRetry(given, position, ownership);
    const run = await this.#runner.run(invocation, () => this.#mayStart(invocation, position, ownership));
    if (!run) return;
    if ("to" in run) return this.#move(given, position, ownership, run);

    const outcome = withEarlierLogs(invocation, run.outcome);
    if (outcome.status !== "success" && invocation.retriesLeft > 0) {
      const next = nextAttempt(invocation, { ...outcome, logs: [...outcome.logs, ...(await run.lateLogs)] });
      await this.#retryUntilAborted(() => this.#membership.write(next));
      return this.#membership.settle(position);
    }
    await this.#conclude(invocation, position, { ...invocation.facts, ...outcome }, run);
    const logs = await run.lateLogs;
    if (logs.length > 0) await this.#options.store.activations.appendLogs(invocation.facts.activationId, logs);
  }

  /**
   * Sends a call that has not started to another invoker. It is settled here only once it is in that invoker's topic,
   * so it is never without an owner. If this invoker is lost in between, a controller places it again too, and a write
   * that is tried twice may land twice. Every such copy must claim the call in the store, so only one runs.
   */
  async #move(
    invocation: Invocation,
    position: number,
    ownership: Ownership,
    { to, waitedMs }: Withdrawal,
  ): Promise<void> {
    // The calls of a ownership that has ended are placed again by whoever reads the topic.
    if (ownership.ended.aborted) return;
    const copy = { ...invocation, mayHaveCopies: true, waitedMs };
    try {
      await retryUntilAborted(() => this.#options.bus.toInvokers.publish(invokerTopic(to), copy), ownership.ended);
    } catch {
      // That gives up only when the ownership ends.
      return;
    }
    this.#membership.settle(position);
  }

  /** Waits out the pause. Returns the attempt, on the live version if its input fits that, or nothing if it is off. */
  async #whenDue(invocation: Invocation, previous: Outcome): Promise<Invocation | undefined> {
    const { facts, versionId } = invocation;
    const { retryPauseMs = FIRST_RETRY_PAUSE_MS, store } = this.#options;
    const pauseMs = Math.min(retryPauseMs * 2 ** (facts.attempts - 2), MAX_RETRY_PAUSE_MS);
    const leftMs = Math.max(0, Math.min(pauseMs, previous.end + pauseMs - Date.now()));
    if (!(await sleep(leftMs, true, { signal: this.#draining.signal }).catch(() => false))) return undefined;

    const read = () =>
      Promise.all([store.releases.getLive(facts.owner ?? facts.namespace, facts.name), store.releases.get(versionId)]);
    const [live, first] = await this.#retryUntilAborted(read);
    if (!live) return undefined;
    if (first && (live.report.style !== first.report.style || live.version.parameters !== first.version.parameters))
      return invocation;
    const { id, version, timeoutMs, size } = live.version;
    return { ...invocation, versionId: id, facts: { ...facts, version, timeoutMs, memoryMb: size.memoryMb } };
  }

  /** Records the last attempt, unless this invoker is leaving and another, or its next start, can make the next. */
  async #abandonRetry(invocation: Invocation, position: number, ownership: Ownership): Promise<void> {
    const { facts, previous } = invocation;
    if (!previous || (this.#draining.signal.aborted && (this.#options.bus.isDurable || invocation.isKept))) return;
    if (!(await this.#mayStart(invocation, position, ownership))) return;
    await this.#conclude(invocation, position, { ...facts, ...previous, attempts: facts.attempts - 1 });
  }

  async #mayStart(invocation: Invocation, position: number, ownership: Ownership): Promise<boolean> {
    // What the outbox holds is left for the next start.
    if (ownership.ended.aborted || (invocation.isKept && this.#hasDrained)) return false;
    const isConfirmed = ownership.awaitStart(position);
    retryUntilAborted(() => this.#membership.write({ type: "started", call: position }), ownership.ended).catch(
      () => {},
    );
    if (!(await isConfirmed)) return false;
    if (invocation.isKept)
      return this.#retryUntilAborted(() => this.#outbox.noteStarted(invocation)).then(
        () => true,
        () => false,
      );
    if (!invocation.mayHaveCopies) return true;

    const token = randomUUID();
    const claimed = this.#retryUntilAborted(() => this.#options.store.delivery.claim(claimName(invocation), token));
    const hasWon = await claimed.catch(() => undefined);
    if (hasWon === false) {
      // Until this is written, the topic says that the call started here.
      this.#membership.settle(position);
      this.#membership.writeSettled().catch(() => {});
    }
    return hasWon ?? false;
  }

  /** The topic gets the record too, so that it is not lost with this invoker while the store is slow or away. */
  async #conclude({ replyTo }: Invocation, position: number, record: ActivationRecord, run?: Run): Promise<void> {
    const { store, bus } = this.#options;
    const report = run && this.#membership.report(run.state, false);
    const stored = this.#retryUntilAborted(() => store.activations.put(record));
    if (bus.isDurable) this.#membership.write({ type: "finished", call: position, record }).catch(() => {});
    await Promise.all([
      stored,
      this.#retryUntilAborted(() => bus.toControllers.publish(replyTo, { type: "completed", record, report })),
    ]);
    this.#membership.settle(position);
  }

  #retryUntilAborted<T>(work: () => Promise<T>): Promise<T> {
    return retryUntilAborted(work, this.#closed.signal, (err) =>
      this.#options.log.warn({ err }, "a call waits for a service"),
    );
  }
}
