import { setTimeout as sleep } from "node:timers/promises";
import { RETAINED_MESSAGES_MS } from "@fireworks/core";
import type { Admin, Kafka } from "kafkajs";

const HOUR_MS = 3_600_000;
/** A topic that this process or another has just made is listed before its broker serves it. */
const WHILE_NEW = /^(?:NOT_LEADER_FOR_PARTITION|LEADER_NOT_AVAILABLE|UNKNOWN_TOPIC_OR_PARTITION|OFFSET_NOT_AVAILABLE)$/;
const NEW_FOR_MS = 30_000;
const RETRY_MS = 100;

export interface Positions {
  first: number;
  next: number;
}

/** Creates topics on first use, each with one partition, since order matters. */
export class Topics {
  readonly #kafka: Kafka;
  readonly #created = new Set<string>();

  constructor(kafka: Kafka) {
    this.#kafka = kafka;
  }

  exists(topic: string): boolean {
    return this.#created.has(topic);
  }

  /** Returns the positions of the topic's first message, and of its next. */
  async ensure(topic: string): Promise<Positions> {
    const deadline = Date.now() + NEW_FOR_MS;
    for (;;) {
      try {
        return await this.#createAndLook(topic);
      } catch (thrown) {
        const { type, cause } = thrown as { type?: string; cause?: { type?: string } };
        if (!WHILE_NEW.test(type ?? cause?.type ?? "") || Date.now() > deadline) throw thrown;
      }
      await sleep(RETRY_MS);
    }
  }

  async #createAndLook(topic: string): Promise<Positions> {
    const admin = this.#kafka.admin({ retry: { retries: 6, initialRetryTime: 20 } });
    try {
      await admin.connect();
      const existing = await admin.listTopics();
      if (!existing.includes(topic)) await create(admin, topic);
      const [offsets] = await admin.fetchTopicOffsets(topic);
      this.#created.add(topic);
      return { first: Number(offsets?.low), next: Number(offsets?.high) };
    } finally {
      await admin.disconnect();
    }
  }
}

async function create(admin: Admin, topic: string): Promise<void> {
  const settings = { "retention.ms": RETAINED_MESSAGES_MS, "segment.ms": HOUR_MS };
  const configEntries = Object.entries(settings).map(([name, value]) => ({ name, value: String(value) }));
  // kafkajs's own wait gives up if the broker has not heard of the topic yet.
  await admin.createTopics({ topics: [{ topic, numPartitions: 1, configEntries }], waitForLeaders: false });
}
