import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import {
  type ActivationRecord,
  type Invocation,
  invokerTopic,
  keptRecord,
  type Outcome,
  retryUntilAborted,
  tryThenKeepTrying,
  withDeadline,
} from "@fireworks/core";
import { withKeptInput } from "@fireworks/store";
import { claimName, nextAttempt, withEarlierLogs } from "./attempts.ts";
import type { DeliveryOptions } from "./journal.ts";
import { Membership } from "./membership.ts";
import { Outbox } from "./outbox.ts";
import type { Place } from "./ownership.ts";
import type { Run, Runner, Withdrawal } from "./runner.ts";

const FIRST_RETRY_PAUSE_MS = 1000;
const MAX_RETRY_PAUSE_MS = 60_000;
/** How long a stopping invoker tries to record its last calls. On a durable bus a controller does the rest. */
const LAST_RECORDS_MS = 10_000;

export interface CallConsumerOptions extends DeliveryOptions {
  /** The pause before the first retry. It doubles with each one. */
  retryPauseMs?: number;
}

/**
 * Takes an invoker's calls from the bus, runs each at most once, and gives it its record and its reply. The header of
 * journal.ts explains the messages that it writes on the way. A retry is a new `invoke` in the same topic.
 */
export class CallConsumer implements AsyncDisposable {
  readonly #options: CallConsumerOptions;
  readonly #runner: Runner;
  readonly #membership: Membership;
  readonly #outbox: Outbox;
  readonly #calls = new Set<Promise<void>>();
  readonly #draining = new AbortController();
  readonly #closed = new AbortController();

  private constructor(options: CallConsumerOptions, runner: Runner) {
    this.#options = options;
    this.#runner = runner;
    this.#outbox = new Outbox(options.store);
    this.#membership = new Membership(options, runner, this.#take.bind(this));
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
    await this.#waitForCalls(graceMs);
    if (this.#options.bus.isDurable) this.#membership.giveUpCalls();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#draining.abort();
    await this.#waitForCalls(LAST_RECORDS_MS);
    this.#closed.abort();
    await this.#membership[Symbol.asyncDispose]();
  }

  async #waitForCalls(ms: number): Promise<void> {
    const emptied = async (): Promise<void> => {
      while (this.#calls.size > 0) await Promise.all(this.#calls);
    };
    await withDeadline(emptied(), ms, "the calls in hand").catch((error) => this.#options.log.warn(error.message));
  }

  #take(invocation: Invocation, place: Place): void {
    const { activationId } = invocation.facts;
    const served: Promise<void> = this.#serve(invocation, place)
      .catch((err) => this.#options.log.error({ err, activationId }, "a call was left unfinished"))
      .finally(() => this.#calls.delete(served));
    this.#calls.add(served);
  }

  async #serve(given: Invocation, place: Place): Promise<void> {
    const invocation = given.previous ? await this.#whenDue(given, given.previous) : given;
    if (!invocation) return this.#abandonRetry(given, place);
    const run = await this.#runner.run(invocation, () => this.#mayStart(invocation, place));
    if (!run) return;
    if ("to" in run) return this.#move(given, place, run);

    const outcome = withEarlierLogs(invocation, run.outcome);
    if (outcome.status !== "success" && invocation.retriesLeft > 0) {
      const next = nextAttempt(invocation, { ...outcome, logs: [...outcome.logs, ...(await run.lateLogs)] });
      await this.#retryUntilAborted(() => this.#membership.write(next));
      return this.#membership.settle(place);
    }
    await this.#conclude(invocation, place, { ...invocation.facts, ...outcome }, run);
    // This is not awaited here, so that the call's input and result are let go while its leftovers run.
    return this.#appendLateLogs(invocation.facts.activationId, run.lateLogs);
  }

  async #appendLateLogs(activationId: string, lateLogs: Run["lateLogs"]): Promise<void> {
    const logs = await lateLogs;
    if (logs.length > 0) await this.#options.store.activations.appendLogs(activationId, logs);
  }

  /**
   * Sends a call that has not started to another invoker. It is settled here only once it is in that invoker's topic,
   * so it is never without an owner. If this invoker is lost in between, a controller places it again too, and a write
   * that is tried twice may land twice. Every such copy must claim the call in the store, so only one runs.
   */
  async #move(invocation: Invocation, place: Place, { to, waitedMs }: Withdrawal): Promise<void> {
    const { ownership } = place;
    // Once this invoker no longer owns the call, whoever reads the topic places it again.
    if (ownership.ended.aborted) return;
    const copy = { ...invocation, mayHaveCopies: true, waitedMs };
    try {
      await retryUntilAborted(() => this.#options.bus.toInvokers.publish(invokerTopic(to), copy), ownership.ended);
    } catch {
      // The retries end only when the ownership does, and then the call is placed again as above.
      return;
    }
    this.#membership.settle(place);
  }

  /**
   * Waits out the pause before a retry, and returns the attempt to run. That is on the live version, unless its input
   * would not fit that one. Returns nothing if the invoker is draining, or the function has been deleted.
   */
  async #whenDue(invocation: Invocation, previous: Outcome): Promise<Invocation | undefined> {
    const { facts, versionId } = invocation;
    const { retryPauseMs = FIRST_RETRY_PAUSE_MS, store } = this.#options;
    const pauseMs = Math.min(retryPauseMs * 2 ** (facts.attempts - 2), MAX_RETRY_PAUSE_MS);
    const leftMs = Math.max(0, Math.min(pauseMs, previous.end + pauseMs - Date.now()));
    try {
      await sleep(leftMs, undefined, { signal: this.#draining.signal });
    } catch {
      // Only draining cuts the pause short.
      return undefined;
    }

    const [live, first] = await this.#retryUntilAborted(() =>
      Promise.all([store.releases.getLive(facts.owner ?? facts.namespace, facts.name), store.releases.get(versionId)]),
    );
    if (!live) return undefined;
    // The input was made for the first version's style, and has that version's parameters merged into it.
    const inputFits =
      !first || (live.report.style === first.report.style && live.version.parameters === first.version.parameters);
    if (!inputFits) return invocation;
    const { id, version, timeoutMs, size } = live.version;
    return { ...invocation, versionId: id, facts: { ...facts, version, timeoutMs, memoryMb: size.memoryMb } };
  }

  /** Records the last attempt, unless this invoker is leaving and another, or its next start, can make the next. */
  async #abandonRetry(invocation: Invocation, place: Place): Promise<void> {
    const { facts, previous } = invocation;
    const outlivesInvoker = this.#options.bus.isDurable || invocation.isKept;
    if (!previous || (this.#draining.signal.aborted && outlivesInvoker)) return;
    const mayRecord = await this.#mayStart(invocation, place);
    if (!mayRecord) return;
    await this.#conclude(invocation, place, { ...facts, ...previous, attempts: facts.attempts - 1 });
  }

  /** Takes the right to run an attempt, which no other invoker, and no later run of this one, can then have. */
  async #mayStart(invocation: Invocation, place: Place): Promise<boolean> {
    const { position, ownership } = place;
    if (ownership.ended.aborted) return false;
    // What the outbox holds is left for the next start. A call that began now could be cut off by the stop.
    if (invocation.isKept && this.#draining.signal.aborted) return false;

    const isConfirmed = ownership.awaitStart(position);
    const writeStarted = (): Promise<number> => this.#membership.write({ type: "started", call: position });
    // The retries end only when the ownership does, and then `isConfirmed` is false.
    retryUntilAborted(writeStarted, ownership.ended).catch(() => {});
    if (!(await isConfirmed)) return false;

    if (invocation.isKept) return this.#noteStartInOutbox(invocation);
    if (invocation.mayHaveCopies) return this.#claim(invocation, place);
    return true;
  }

  async #noteStartInOutbox(invocation: Invocation): Promise<boolean> {
    try {
      await retryUntilAborted(() => this.#outbox.noteStarted(invocation), this.#draining.signal, this.#noteWait);
      return true;
    } catch {
      // The invoker is stopping, and would wait for the clone that this call holds. The next start runs the call.
      return false;
    }
  }

  /** Returns whether this copy of the attempt is the one to run. */
  async #claim(invocation: Invocation, place: Place): Promise<boolean> {
    // The token lets a claim that is tried again recognise its own earlier success.
    const token = randomUUID();
    let hasWon: boolean;
    try {
      const claim = (): Promise<boolean> => this.#options.store.delivery.claim(claimName(invocation), token);
      hasWon = await retryUntilAborted(claim, place.ownership.ended, this.#noteWait);
    } catch {
      // The invoker no longer owns the call, so a reader of the topic rescues it.
      return false;
    }
    if (hasWon) return true;
    // Until the topic hears of this, it says that the call started here, so it is told at once. If that write fails,
    // the next heartbeat repeats it.
    this.#membership.settle(place);
    this.#membership.writeSettled().catch(() => {});
    return false;
  }

  /**
   * A durable topic gets the record too, so that it is not lost with this invoker while the store is slow or away.
   * With any other, only the store outlives a kill. The reply names the record, and so waits for whichever keeps it.
   */
  async #conclude({ replyTo, input }: Invocation, place: Place, record: ActivationRecord, run?: Run): Promise<void> {
    const { store, bus } = this.#options;
    const report = run && this.#membership.report(run.state, false);
    const kept = withKeptInput(store.sealer, await keptRecord(record), input);
    const stored = tryThenKeepTrying(() => store.activations.put(kept), this.#closed.signal, this.#noteWait);
    // If the topic cannot be written, the call goes on, since the store's write is tried until it succeeds.
    if (bus.isDurable) await this.#membership.writeFinished(place, kept).catch(() => {});
    else await stored.firstTry;
    await Promise.all([
      stored.done,
      this.#retryUntilAborted(() => bus.toControllers.publish(replyTo, { type: "completed", record, report })),
    ]);
    this.#membership.settle(place);
  }

  #retryUntilAborted<T>(work: () => Promise<T>): Promise<T> {
    return retryUntilAborted(work, this.#closed.signal, this.#noteWait);
  }

  readonly #noteWait = (err: unknown): void => this.#options.log.warn({ err }, "a call waits for a service");
}
