import { randomUUID } from "node:crypto";
import { addAbortListener } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { withDeadline } from "@fireworks/core";
import type { Kafka, KafkaMessage } from "kafkajs";
import type { BreakHandler, ErrorReporter } from "../bus.ts";
import type { Positions } from "./topics.ts";

/** An idle reader asks this often, and takes up to this long to stop. A message ends the wait at once. */
const FETCH_WAIT_MS = 1000;
const RECONNECT_MS = 300;
/** The first tries fail on a broker that is new, or has just come back, so only a run of faults is reported. */
const FAULTS_BEFORE_REPORT = 5;
const JOIN_MS = 60_000;
const LEAVE_MS = 2000;
/** After a break, a reader of new messages goes back this far, for those that came while it was reconnecting. */
const RECENT_MESSAGES = 1000;

export interface ReaderOptions {
  kafka: Kafka;
  topic: string;
  /** With none, it reads what is new. */
  from: number | undefined;
  /** Makes the topic if it is not there. */
  look(): Promise<Positions>;
  onBreak: BreakHandler;
  /** If it fails, the message is read again. */
  receive(message: KafkaMessage): Promise<void> | void;
  onError: ErrorReporter;
}

/**
 * Reads a topic through any outage, with no gap and no repeat. kafkajs reads only in a group, so it has one of its own.
 * It keeps its position itself: committing offsets would make each message about ten times slower.
 *
 * A topic may have been wiped or cut short meanwhile, and kafkajs then starts again at its beginning without a word. So
 * each connection begins by reading the last message again, and any message out of its turn ends the connection.
 */
export class Reader implements AsyncDisposable {
  readonly #options: ReaderOptions;
  readonly #closing = new AbortController();
  readonly #joined = Promise.withResolvers<void>();
  readonly #ended: Promise<void>;
  #next: number;
  /** Of the message before the next. It tells that one from another that has since taken its position. */
  #lastTimestamp: string | undefined;
  #isReplaced = false;
  #faultsInARow = 0;

  private constructor(options: ReaderOptions, from: number) {
    this.#options = options;
    this.#next = from;
    this.#ended = this.#readUntilClosed();
  }

  static async open(options: ReaderOptions): Promise<Reader> {
    const from = startingPosition(await options.look(), options.from);
    await using stack = new AsyncDisposableStack();
    const reader = stack.use(new Reader(options, from));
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
    for (let isFirst = true; !signal.aborted; isFirst = false) {
      try {
        if (!isFirst) await this.#checkPosition();
        if (!signal.aborted) await this.#readUntilFault();
      } catch (error) {
        this.#faultsInARow++;
        if (this.#faultsInARow === FAULTS_BEFORE_REPORT && !signal.aborted) this.#options.onError(error);
        // The pause is cut short only by closing, which also ends the loop.
        await sleep(RECONNECT_MS, undefined, { signal }).catch(() => {});
      }
    }
  }

  async #checkPosition(): Promise<void> {
    const { first, next } = await this.#options.look();
    // The last message has been trimmed away, so it cannot be read again.
    if (this.#next === first) this.#lastTimestamp = undefined;
    const isPresent = this.#next >= first && this.#next <= next;
    if (isPresent && !this.#isReplaced) return;
    this.#next = this.#options.from === undefined ? Math.max(first, next - RECENT_MESSAGES) : first;
    this.#lastTimestamp = undefined;
    this.#isReplaced = false;
    this.#options.onBreak(this.#next);
  }

  /** Throws unless it is the next message, or the last one once more. */
  async #take(message: KafkaMessage): Promise<void> {
    const position = Number(message.offset);
    if (position === this.#next) {
      await this.#options.receive(message);
      this.#next++;
      this.#lastTimestamp = message.timestamp;
      return;
    }
    const isLast = position === this.#next - 1 && this.#lastTimestamp !== undefined;
    if (isLast && message.timestamp === this.#lastTimestamp) return;
    this.#isReplaced = isLast;
    throw new Error(`message ${position} of ${this.#options.topic} came where ${this.#next} was due`);
  }

  async #readUntilFault(): Promise<void> {
    const { kafka, topic } = this.#options;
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
      const position = this.#lastTimestamp === undefined ? this.#next : this.#next - 1;
      consumer.seek({ topic, partition: 0, offset: String(position) });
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
            if (isCurrent && !this.#closing.signal.aborted) await this.#take(message);
          }
        },
      });
    };
    read().catch(end.reject);
    await end.promise;
  }
}

function startingPosition({ first, next }: Positions, wanted: number | undefined): number {
  if (wanted === undefined) return next;
  // A position past the end comes from a topic that has since been made anew.
  if (wanted > next) return first;
  return Math.max(first, wanted);
}
