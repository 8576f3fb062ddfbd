import { setTimeout as sleep } from "node:timers/promises";
import kafkajs, { type Admin, type Kafka } from "kafkajs";

const HOUR_MS = 3_600_000;
/** A topic that this process or another has just made is listed before its broker serves it. */
const WHILE_NEW = /^(?:NOT_LEADER_FOR_PARTITION|LEADER_NOT_AVAILABLE|UNKNOWN_TOPIC_OR_PARTITION|OFFSET_NOT_AVAILABLE)$/;
const NEW_FOR_MS = 30_000;
const RETRY_MS = 100;
/** With so many copies, two can take each write while the third one's broker is away. */
const SAFE_REPLICAS = 3;

/** A journal holds accepted calls. What is passing matters only to processes that are running. */
export type TopicKind = "journal" | "passing";

export interface Positions {
  first: number;
  next: number;
}

function settingsFor(kind: TopicKind, replicas: number): Record<string, string> {
  // Space is given back a segment at a time.
  const segments = { "segment.ms": String(HOUR_MS) };
  if (kind === "passing") return { ...segments, "retention.ms": String(24 * HOUR_MS) };
  // Kafka leaves writes in the page cache, and relies on other brokers' copies. Where those are too few, it must sync.
  const safety: Record<string, string> =
    replicas >= SAFE_REPLICAS ? { "min.insync.replicas": "2" } : { "flush.messages": "1" };
  // However long a cluster is down, its calls stay. A journal's readers trim it.
  return { ...segments, ...safety, "retention.ms": "-1", "retention.bytes": "-1" };
}

const asEntries = (settings: Record<string, string>): { name: string; value: string }[] =>
  Object.entries(settings).map(([name, value]) => ({ name, value }));

/** Creates topics on first use, each with one partition, since order matters. */
export class Topics {
  readonly #kafka: Kafka;
  /** Of each topic that is known to exist, the number of its copies. */
  readonly #replicas = new Map<string, number>();

  constructor(kafka: Kafka) {
    this.#kafka = kafka;
  }

  exists(topic: string): boolean {
    return this.#replicas.has(topic);
  }

  /** Whether another broker can take the topic over. */
  hasCopies(topic: string): boolean {
    return (this.#replicas.get(topic) ?? 1) > 1;
  }

  /** For a topic that may have been wiped, so that its next use makes it again. */
  forget(topic: string): void {
    this.#replicas.delete(topic);
  }

  /** Returns the positions of the topic's first message, and of its next. */
  async ensure(topic: string, kind: TopicKind): Promise<Positions> {
    const deadline = Date.now() + NEW_FOR_MS;
    for (;;) {
      try {
        return await this.#withAdmin((admin) => this.#createAndLook(admin, topic, kind));
      } catch (thrown) {
        const { type, cause } = thrown as { type?: string; cause?: { type?: string } };
        if (!WHILE_NEW.test(type ?? cause?.type ?? "") || Date.now() > deadline) throw thrown;
      }
      await sleep(RETRY_MS);
    }
  }

  trim(topic: string, before: number): Promise<void> {
    return this.#withAdmin(async (admin) => {
      // kafkajs looks for the topic's leader before it has asked for it, so this asks first.
      await admin.fetchTopicOffsets(topic);
      await admin.deleteTopicRecords({ topic, partitions: [{ partition: 0, offset: String(before) }] });
    });
  }

  async #createAndLook(admin: Admin, topic: string, kind: TopicKind): Promise<Positions> {
    const existing = await admin.listTopics();
    if (!existing.includes(topic)) await create(admin, topic, kind);
    const [offsets] = await admin.fetchTopicOffsets(topic);
    if (!this.exists(topic)) {
      const { topics } = await admin.fetchTopicMetadata({ topics: [topic] });
      const replicas = topics[0]?.partitions[0]?.replicas.length ?? 1;
      if (kind === "journal") await enforce(admin, topic, settingsFor(kind, replicas));
      this.#replicas.set(topic, replicas);
    }
    return { first: Number(offsets?.low), next: Number(offsets?.high) };
  }

  async #withAdmin<Result>(work: (admin: Admin) => Promise<Result>): Promise<Result> {
    await using stack = new AsyncDisposableStack();
    const admin = this.#kafka.admin({ retry: { retries: 6, initialRetryTime: 20 } });
    stack.defer(() => admin.disconnect());
    await admin.connect();
    return await work(admin);
  }
}

async function create(admin: Admin, topic: string, kind: TopicKind): Promise<void> {
  const { brokers } = await admin.describeCluster();
  const replicationFactor = Math.min(brokers.length, SAFE_REPLICAS);
  const configEntries = asEntries(settingsFor(kind, replicationFactor));
  // kafkajs's own wait gives up if the broker has not heard of the topic yet.
  await admin.createTopics({
    topics: [{ topic, numPartitions: 1, replicationFactor, configEntries }],
    waitForLeaders: false,
  });
}

/** For a topic that an operator or an earlier release has made. The request replaces all of a topic's own settings. */
async function enforce(admin: Admin, topic: string, wanted: Record<string, string>): Promise<void> {
  const resource = { type: kafkajs.ConfigResourceTypes.TOPIC, name: topic };
  const { resources } = await admin.describeConfigs({ resources: [resource], includeSynonyms: false });
  const entries = resources[0]?.configEntries ?? [];
  const agrees = entries.every(({ configName, configValue }) => (wanted[configName] ?? configValue) === configValue);
  if (agrees) return;
  const own = entries.filter(({ configSource }) => configSource === kafkajs.ConfigSource.TOPIC_CONFIG);
  const kept = Object.fromEntries(own.map(({ configName, configValue }) => [configName, configValue]));
  await admin.alterConfigs({
    validateOnly: false,
    resources: [{ ...resource, configEntries: asEntries({ ...kept, ...wanted }) }],
  });
}
