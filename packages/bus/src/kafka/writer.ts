import { setTimeout as sleep } from "node:timers/promises";
import { KIB } from "@fireworks/core";
import kafkajs, { type Kafka, type Message, type Producer } from "kafkajs";
import pLimit from "p-limit";
import { REQUEST_MS } from "./client.ts";
import type { Topics } from "./topics.ts";

/** Under Kafka's default limit of 1 MB, which holds for all that one request adds to a topic. */
export const MAX_BATCH_BYTES = 900 * KIB;
const FRAMING_BYTES = 100;
const ALL_REPLICAS = -1;
/** A producer has one request under way for each broker, so this many topics can be written at once. */
const MOST_PRODUCERS = 8;
/** A broker that has died is missed after 9 s, and its topics then get other leaders. */
const NEW_LEADER_MS = 20_000;
const RETRY_MS = 100;

interface Waiting extends PromiseWithResolvers<number> {
  message: Message & { value: Buffer };
}

/**
 * Keeps one request in flight for each topic, so that order holds. What arrives meanwhile shares the next.
 *
 * Its producers are idempotent: a broker knows a request that the same producer sends again, and writes it once. A
 * request is for one topic alone. With several, kafkajs may repeat one broker's part as new when another's has failed.
 */
export class Writer implements AsyncDisposable {
  readonly #kafka: Kafka;
  readonly #topics: Topics;
  /** Of each topic that is being written. */
  readonly #queues = new Map<string, { waiting: Waiting[]; sent: Promise<void> }>();
  readonly #idleProducers: Producer[] = [];
  readonly #withProducerFree = pLimit(MOST_PRODUCERS);

  constructor(kafka: Kafka, topics: Topics) {
    this.#kafka = kafka;
    this.#topics = topics;
  }

  write(topic: string, message: Waiting["message"]): Promise<number> {
    const entry = { message, ...Promise.withResolvers<number>() };
    const queue = this.#queues.get(topic);
    if (queue) {
      queue.waiting.push(entry);
    } else {
      const waiting = [entry];
      // Sending begins in a microtask, so that messages that are written together share a request.
      this.#queues.set(topic, { waiting, sent: Promise.resolve().then(() => this.#sendAll(topic, waiting)) });
    }
    return entry.promise;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all(this.#queues.values().map(({ sent }) => sent));
    await Promise.all(this.#idleProducers.splice(0).map((producer) => producer.disconnect()));
  }

  async #sendAll(topic: string, waiting: Waiting[]): Promise<void> {
    while (waiting.length > 0) {
      const batch = takeBatch(waiting);
      const messages = batch.map(({ message }) => message);
      try {
        const first = await this.#withProducerFree(() => this.#send(topic, messages));
        for (const [index, { resolve }] of batch.entries()) resolve(first + index);
      } catch (error) {
        this.#topics.forget(topic);
        // The messages behind the batch fail too, since they would only wait as long again.
        for (const { reject } of [...batch, ...waiting.splice(0)]) reject(error);
      }
    }
    this.#queues.delete(topic);
  }

  /** Returns the position of the first message. */
  async #send(topic: string, messages: Message[]): Promise<number> {
    const producer = this.#idleProducers.pop() ?? this.#newProducer();
    const deadline = Date.now() + (this.#topics.hasCopies(topic) ? NEW_LEADER_MS : 0);
    for (;;) {
      try {
        const position = await sendOnce(producer, topic, messages);
        this.#idleProducers.push(producer);
        return position;
      } catch (error) {
        if (Date.now() >= deadline) {
          this.#drop(producer);
          throw error;
        }
      }
      await sleep(RETRY_MS);
    }
  }

  /**
   * It cannot tell how far its numbering has got, and the idle ones may be as stale as it is. They go whether or not they
   * can disconnect.
   */
  #drop(failed: Producer): void {
    for (const producer of [failed, ...this.#idleProducers.splice(0)]) producer.disconnect().catch(() => {});
  }

  #newProducer(): Producer {
    return this.#kafka.producer({
      idempotent: true,
      // The least that kafkajs allows. It gives up by itself on many faults that pass, so `#send` does the rest.
      retry: { retries: 1, initialRetryTime: 20 },
      allowAutoTopicCreation: false,
      createPartitioner: kafkajs.Partitioners.DefaultPartitioner,
    });
  }
}

async function sendOnce(producer: Producer, topic: string, messages: Message[]): Promise<number> {
  // This does nothing for one that is connected.
  await producer.connect();
  const [written] = await producer.send({ topic, messages, acks: ALL_REPLICAS, timeout: REQUEST_MS });
  if (!written) throw new Error(`${topic} has no leader`);
  return Number(written.baseOffset);
}

function takeBatch(waiting: Waiting[]): Waiting[] {
  let bytes = 0;
  let count = 0;
  for (const { message } of waiting) {
    bytes += message.value.length + FRAMING_BYTES;
    if (bytes > MAX_BATCH_BYTES) break;
    count++;
  }
  return waiting.splice(0, Math.max(1, count));
}
