import type { Bus, Receiver } from "@fireworks/bus";
import {
  FwError,
  type Invocation,
  invokerTopic,
  outcomeOfFault,
  regularly,
  retryUntilAborted,
  type ToInvoker,
} from "@fireworks/core";
import type { Store } from "@fireworks/store";
import type { Logger } from "pino";
import { nextAttempt, withEarlierLogs } from "./attempts.ts";
import { Ledger, type OpenCall } from "./ledger.ts";

const CHECKPOINT_MS = 5000;

export interface DeliveryOptions {
  invokerId: string;
  bus: Bus;
  store: Pick<Store, "activations" | "delivery" | "releases">;
  log: Logger;
}

export interface JournalOptions extends DeliveryOptions {
  onMessage: Receiver<ToInvoker>;
  /** Gives a call to some invoker. It is asked again if it fails. */
  place(invocation: Invocation): Promise<unknown>;
}

/**
 * Reads an invoker's topic from its checkpoint, and sees to the calls that lose their owner. All that it does for them
 * is safe to do twice, so the invoker and any controller may each have one.
 */
export class Journal implements AsyncDisposable {
  readonly #options: JournalOptions;
  readonly #ledger = new Ledger();
  readonly #rescuing = new Set<number>();
  readonly #closing = new AbortController();
  readonly #undo = new AsyncDisposableStack();
  #next: number;
  #saved: number;

  constructor(options: JournalOptions, checkpoint: number) {
    this.#options = options;
    this.#next = checkpoint;
    this.#saved = checkpoint;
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
    this.#undo.use(await bus.toInvokers.subscribe(invokerTopic(invokerId), receive, this.#next));
  }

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
    for (const call of orphans) this.#rescuing.add(call.position);
    this.#options.onMessage(message, position);
    for (const call of orphans) {
      const onFault = (err: unknown): void => this.#options.log.debug({ err }, "a lost call must wait");
      // One that is given up stays behind the checkpoint, for the next reader.
      retryUntilAborted(() => this.#rescue(call), this.#closing.signal, onFault).then(
        () => this.#rescuing.delete(call.position),
        () => {},
      );
    }
  }

  async #rescue({ invocation, started, record }: OpenCall): Promise<unknown> {
    const { invokerId, place, store, bus } = this.#options;
    const { facts, replyTo, retriesLeft } = invocation;
    if (!started) return place({ ...invocation, mayHaveCopies: true });
    const fault = new FwError("INVOKER_LOST", `The invoker ${invokerId} was lost while the call ran.`);
    const lost = withEarlierLogs(invocation, outcomeOfFault(facts, fault));
    if (!record && retriesLeft > 0) return place(nextAttempt(invocation, lost));

    await store.activations.put(record ?? { ...facts, ...lost });
    // An invoker that was only cut off from the bus may have stored the true outcome first.
    const stored = await store.activations.get(facts.namespace, facts.activationId);
    return stored && bus.toControllers.publish(replyTo, { type: "completed", record: stored });
  }

  async #saveCheckpoint(): Promise<void> {
    let position = this.#ledger.oldest ?? this.#next;
    for (const rescued of this.#rescuing) position = Math.min(position, rescued);
    if (position === this.#saved) return;
    await this.#options.store.delivery.setCheckpoint(this.#options.invokerId, position);
    this.#saved = position;
  }
}
