import { RETAINED_MESSAGES_MS } from "@fireworks/core";
import type { Admin, Kafka } from "kafkajs";

const HOUR_MS = 3_600_000;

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
  async ensure(topic: string): Promise<{ first: number; next: number }> {
    const admin = this.#kafka.admin({ retry: { retries: 6, initialRetryTime: 20 } });
    try {
      await admin.connect();
      if (!(await admin.listTopics()).includes(topic)) await create(admin, topic);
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
