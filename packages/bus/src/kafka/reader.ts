import { randomUUID } from "node:crypto";
import { addAbortListener } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { withDeadline } from "@fireworks/core";
import type { Kafka, KafkaMessage } from "kafkajs";
import type { ErrorReporter } from "../bus.ts";

/** An idle reader asks this often, and takes up to this long to stop. A message ends the wait at once. */
const FETCH_WAIT_MS = 1000;
const RECONNECT_MS = 300;
/** The first tries fail on a broker that is new, or has just come back, so only a run of faults is reported. */
const FAULTS_BEFORE_REPORT = 5;
const JOIN_MS = 60_000;
const LEAVE_MS = 2000;

export interface ReaderOptions {
  kafka: Kafka;
  topic: string;
  from: number;
  /** If it fails, the message is read again. */
  receive(message: KafkaMessage): Promise<void> | void;
  onError: ErrorReporter;
}

/**
 * Reads a topic through any outage, with no gap and no repeat. kafkajs reads only in a group, so it has one of its own.
 * It keeps its position itself: committing offsets would make each message about ten times slower.
 */
export class Reader implements AsyncDisposable {
  readonly #options: ReaderOptions;
  readonly #closing = new AbortController();
  readonly #joined = Promise.withResolvers<void>();
  readonly #ended: Promise<void>;
  #next: number;
  #faultsInARow = 0;

  private constructor(options: ReaderOptions) {
    this.#options = options;
    this.#next = options.from;
    this.#ended = this.#readUntilClosed();
  }

  static async open(options: ReaderOptions): Promise<Reader> {
    await using stack = new AsyncDisposableStack();
    const reader = stack.use(new Reader(options));
    await withDeadline(reader.#joined.promise, JOIN_MS, () => new Error(`${options.topic} could not be read`));
    stack.move();
    return reader;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#closing.abort();
    await this.#ended;
  }

  async #readUntilClosed(): Promise<void> {
    const { signal } = this.#closing;
    while (!signal.aborted) {
      try {
        await this.#readUntilFault();
      } catch (error) {
        this.#faultsInARow++;
        if (this.#faultsInARow === FAULTS_BEFORE_REPORT && !signal.aborted) this.#options.onError(error);
        // The pause is cut short only by closing, which also ends the loop.
        await sleep(RECONNECT_MS, undefined, { signal }).catch(() => {});
      }
    }
  }

  async #readUntilFault(): Promise<void> {
    const { kafka, topic, receive } = this.#options;
    const consumer = kafka.consumer({
      groupId: `${topic}.${randomUUID()}`,
      allowAutoTopicCreation: false,
      maxWaitTimeInMs: FETCH_WAIT_MS,
      // A join may take this long, and that bounds the wait on a broker that has gone silent.
      rebalanceTimeout: 10_000,
      retry: { retries: 0, restartOnFailure: async () => false },
    });
    const end = Promise.withResolvers<void>();
    let isCurrent = true;
    await using stack = new AsyncDisposableStack();
    // The group is never used again, so a goodbye that the broker does not hear loses nothing.
    stack.defer(() => withDeadline(consumer.disconnect(), LEAVE_MS, "Kafka").catch(() => {}));
    stack.defer(() => {
      isCurrent = false;
    });
    stack.use(addAbortListener(this.#closing.signal, () => end.resolve()));
    consumer.on(consumer.events.CRASH, ({ payload }) => end.reject(payload.error));
    consumer.on(consumer.events.GROUP_JOIN, () => {
      consumer.seek({ topic, partition: 0, offset: String(this.#next) });
      this.#faultsInARow = 0;
      this.#joined.resolve();
    });

    const read = async (): Promise<void> => {
      await consumer.connect();
      await consumer.subscribe({ topic, fromBeginning: true });
      if (!isCurrent) return consumer.disconnect();
      await consumer.run({
        autoCommit: false,
        eachBatch: async ({ batch }) => {
          for (const message of batch.messages) {
            if (!isCurrent || this.#closing.signal.aborted || Number(message.offset) < this.#next) continue;
            await receive(message);
            this.#next = Number(message.offset) + 1;
          }
        },
      });
    };
    read().catch(end.reject);
    await end.promise;
  }
}
