/**
 * How a call runs at most once, and gets a record, even if its invoker is lost.
 *
 * Each invoker has a topic on the bus. Controllers write calls to it, and the invoker writes back what becomes of
 * them, so the topic is also the invoker's journal. All readers see its messages in the same order, and a call is
 * known by the position of its `invoke`:
 *
 *     position  writer      message       meaning
 *     10        invoker     joined        The invoker owns the calls that follow.
 *     11        controller  invoke        Call A.
 *     12        invoker     started 11    A runs once the invoker has read this back.
 *     13        invoker     finished 11   A's record, in case the invoker is lost before the store has it.
 *     14        invoker     settled [11]  A is stored and answered, and needs nothing more.
 *     15        controller  invoke        Call B.
 *     16        controller  invoke        Call C.
 *     17        invoker     started 15    B runs.
 *     18        controller  fenced        The invoker has fallen silent, and owns no call from here on.
 *     19        invoker     started 16    Too late: the invoker reads 18 first, and so does not run C.
 *
 * At most once. An invoker owns the calls from its `joined` to the next `joined` or `fenced`, and runs one only after
 * reading back its own `started` within that span. So the order of the topic decides what may have run, and no clock
 * does. Whoever reads the end of a span rescues the calls that it leaves open:
 *
 * - C has not started and never will, so it is placed again.
 * - B may have run, so it is recorded as INVOKER_LOST or, if it has retries left, goes on to its next attempt.
 * - A call that is finished but not settled has its record stored, and its answer sent.
 *
 * Two readers may rescue the same call, and a write that is tried again may land twice. So a call that is placed again
 * is marked `mayHaveCopies`, and a copy runs only after winning a claim on that attempt in the store.
 *
 * The checkpoint is a position, kept in the store, before which no call needs anything more. The invoker's next run,
 * or a controller that takes over, starts to read there. One that lags behind costs only some rereading.
 * The topic is trimmed up to there, and keeps the rest however long that takes.
 *
 * If the bus loses part of a topic, a reader can no longer tell who owns what. It rescues the calls that it knows to be
 * open, and starts afresh as a new process would.
 *
 * Without Kafka the bus is in the process, and the topic ends with it. The same steps run, but with no `finished` and
 * no checkpoint. The outbox stands in: it keeps each asynchronous call in the store, with a note of the last attempt
 * that started, until the call has a record. The next start rescues what it finds there.
 *
 * The files of this package:
 *
 *     ledger.ts         which calls are open and how far each has got, worked out from the messages alone
 *     journal.ts        reads a topic into a ledger, rescues calls, and saves the checkpoint
 *     membership.ts     an invoker's own use of its topic: joining, heartbeats, reports and leaving
 *     ownership.ts      one span, from a `joined` to its end
 *     call-consumer.ts  takes one call from `invoke` to `settled`, with its retries and moves
 *     runner.ts         what the consumer needs of the invoker in order to run a call
 *     attempts.ts       makes a call's next attempt
 *     takeover.ts       a controller fences a lost invoker, and reads its journal
 *     outbox.ts         the stand-in for a durable topic
 */
import type { Bus, Receiver } from "@fireworks/bus";
import {
  FwError,
  type Invocation,
  invokerTopic,
  keptRecord,
  outcomeOfFault,
  regularly,
  retryUntilAborted,
  type ToInvoker,
} from "@fireworks/core";
import { type Store, withKeptInput } from "@fireworks/store";
import type { Logger } from "pino";
import { nextAttempt, withEarlierLogs } from "./attempts.ts";
import { Ledger, type OpenCall } from "./ledger.ts";

const CHECKPOINT_MS = 5000;
const TRIM_EVERY_MESSAGES = 1000;

export interface DeliveryOptions {
  invokerId: string;
  bus: Bus;
  store: Pick<Store, "activations" | "delivery" | "releases" | "sealer">;
  log: Logger;
}

export interface JournalOptions extends DeliveryOptions {
  onMessage: Receiver<ToInvoker>;
  /** The topic has lost messages. No call that it holds now is rescued until the next `joined` or `fenced`. */
  onBreak(): void;
  /** Gives a call to some invoker. It is asked again if it fails. */
  place(invocation: Invocation): Promise<unknown>;
}

/**
 * Reads an invoker's topic from its checkpoint, and rescues the calls that lose their owner. A rescue is safe to do
 * twice, so the invoker and any controller may each read the same topic.
 */
export class Journal implements AsyncDisposable {
  readonly #options: JournalOptions;
  #ledger = new Ledger();
  /** The calls whose rescue is not complete. The checkpoint must not pass them. */
  readonly #rescuing = new Set<OpenCall>();
  readonly #closing = new AbortController();
  readonly #undo = new AsyncDisposableStack();
  #next: number;
  #savedCheckpoint: number;
  #trimmedTo = 0;

  constructor(options: JournalOptions, checkpoint: number) {
    this.#options = options;
    this.#next = checkpoint;
    this.#savedCheckpoint = checkpoint;
  }

  /** The position of the next message to read. */
  get next(): number {
    return this.#next;
  }

  async read(): Promise<void> {
    const { bus, invokerId, log } = this.#options;
    const onFault = (err: unknown): void => log.debug({ err }, "a checkpoint was not saved");
    if (bus.isDurable) {
      this.#undo.defer(() => this.#saveCheckpoint().catch(onFault));
      this.#undo.use(regularly(CHECKPOINT_MS, () => this.#saveCheckpoint(), onFault));
    }
    const receive: Receiver<ToInvoker> = (message, position) => this.#receive(message, position);
    const startAfresh = (position: number): void => this.#startAfresh(position);
    this.#undo.use(await bus.toInvokers.subscribe(invokerTopic(invokerId), receive, this.#next, startAfresh));
  }

  /** Closes a call that the invoker has settled, without waiting to read that back. */
  forget(position: number): void {
    this.#ledger.forget(position);
  }

  [Symbol.asyncDispose](): Promise<void> {
    this.#closing.abort();
    return this.#undo.disposeAsync();
  }

  #receive(message: ToInvoker, position: number): void {
    this.#next = position + 1;
    const orphans = this.#ledger.apply(message, position);
    for (const call of orphans) this.#rescuing.add(call);
    this.#options.onMessage(message, position);
    for (const call of orphans) this.#rescueUntilClosed(call);
  }

  #startAfresh(position: number): void {
    const orphans = this.#ledger.apply({ type: "fenced" }, position);
    this.#ledger = new Ledger();
    this.#next = position;
    this.#trimmedTo = 0;
    for (const call of orphans) this.#rescuing.add(call);
    this.#options.onBreak();
    for (const call of orphans) this.#rescueUntilClosed(call);
  }

  async #rescueUntilClosed(call: OpenCall): Promise<void> {
    const onFault = (err: unknown): void => this.#options.log.debug({ err }, "a lost call must wait");
    try {
      await retryUntilAborted(() => this.#rescue(call), this.#closing.signal, onFault);
      this.#rescuing.delete(call);
    } catch {
      // The journal has been closed. The checkpoint does not pass this call, so the next reader rescues it.
    }
  }

  async #rescue({ invocation, started, record }: OpenCall): Promise<void> {
    const { invokerId, place, store, bus } = this.#options;
    const { facts, replyTo, retriesLeft } = invocation;
    if (!started) {
      // It has a record already if another copy has run, or if the bus has lost its `started`.
      const isRecorded = await store.activations.get(facts.namespace, facts.activationId);
      if (!isRecorded) await place({ ...invocation, mayHaveCopies: true });
      return;
    }
    const fault = new FwError("INVOKER_LOST", `The invoker ${invokerId} was lost while the call ran.`);
    const lost = withEarlierLogs(invocation, outcomeOfFault(facts, fault));
    if (!record && retriesLeft > 0) {
      await place(nextAttempt(invocation, lost));
      return;
    }

    const kept = record ?? withKeptInput(store.sealer, await keptRecord({ ...facts, ...lost }), invocation.input);
    await store.activations.put(kept);
    // An invoker that was only cut off from the bus may have stored the true outcome first.
    const stored = await store.activations.get(facts.namespace, facts.activationId);
    if (stored) await bus.toControllers.publish(replyTo, { type: "completed", record: stored });
  }

  async #saveCheckpoint(): Promise<void> {
    const { bus, store, invokerId } = this.#options;
    let position = this.#ledger.oldest ?? this.#next;
    for (const rescued of this.#rescuing) position = Math.min(position, rescued.position);
    if (position === this.#savedCheckpoint) return;
    const ledger = this.#ledger;
    await store.delivery.setCheckpoint(invokerId, position);
    this.#savedCheckpoint = position;

    // After a break, that position may stand for other messages.
    if (ledger !== this.#ledger || position - this.#trimmedTo < TRIM_EVERY_MESSAGES) return;
    this.#trimmedTo = position;
    await bus.toInvokers.trim(invokerTopic(invokerId), position);
  }
}
