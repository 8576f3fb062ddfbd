import { KIB } from "@fireworks/core";
import kafkajs, { type Kafka, type Message, type Producer } from "kafkajs";
import { REQUEST_MS } from "./client.ts";

/** Under Kafka's default limit of 1 MB, which holds for all that one request adds to a topic. */
export const MAX_BATCH_BYTES = 900 * KIB;
const FRAMING_BYTES = 100;
const ALL_REPLICAS = -1;

interface Waiting extends PromiseWithResolvers<number> {
  topic: string;
  message: Message & { value: Buffer };
}

/** Keeps one request in flight, so that order holds. What arrives meanwhile shares the next. */
export class Writer implements AsyncDisposable {
  readonly #kafka: Kafka;
  readonly #waiting: Waiting[] = [];
  #producer: Producer | undefined;
  #sending: Promise<void> | undefined;

  constructor(kafka: Kafka) {
    this.#kafka = kafka;
  }

  write(topic: string, message: Waiting["message"]): Promise<number> {
    const waiting = { topic, message, ...Promise.withResolvers<number>() };
    this.#waiting.push(waiting);
    // Sending begins in a microtask, so that messages that are written together share a request.
    this.#sending ??= Promise.resolve().then(() => this.#sendAll());
    return waiting.promise;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#sending;
    await this.#producer?.disconnect();
  }

  async #sendAll(): Promise<void> {
    while (this.#waiting.length > 0) {
      const batch = this.#takeBatch();
      try {
        await this.#send(batch);
      } catch (error) {
        // The messages behind the batch fail too, since they would only wait as long again.
        for (const { reject } of [...batch, ...this.#waiting.splice(0)]) reject(error);
        // A producer that has failed keeps stale brokers and topics, so it is dropped, whether or not it can disconnect.
        this.#producer?.disconnect().catch(() => {});
        this.#producer = undefined;
      }
    }
    this.#sending = undefined;
  }

  #takeBatch(): Waiting[] {
    let bytes = 0;
    let count = 0;
    for (const { message } of this.#waiting) {
      bytes += message.value.length + FRAMING_BYTES;
      if (bytes > MAX_BATCH_BYTES) break;
      count++;
    }
    return this.#waiting.splice(0, Math.max(1, count));
  }

  async #send(batch: Waiting[]): Promise<void> {
    if (!this.#producer) {
      // It must not retry, since a request that is sent again may be written twice.
      const options = { retry: { retries: 0 }, allowAutoTopicCreation: false };
      this.#producer = this.#kafka.producer({ ...options, createPartitioner: kafkajs.Partitioners.DefaultPartitioner });
      await this.#producer.connect();
    }
    const byTopic = Map.groupBy(batch, ({ topic }) => topic);
    const topicMessages = [...byTopic].map(([topic, all]) => ({ topic, messages: all.map(({ message }) => message) }));
    const written = await this.#producer.sendBatch({ topicMessages, acks: ALL_REPLICAS, timeout: REQUEST_MS });
    for (const { topicName, baseOffset } of written) {
      for (const [index, { resolve }] of byTopic.get(topicName)?.entries() ?? []) resolve(Number(baseOffset) + index);
      byTopic.delete(topicName);
    }
    if (byTopic.size > 0) throw new Error(`${[...byTopic.keys()].join(", ")} has no leader`);
  }
}
