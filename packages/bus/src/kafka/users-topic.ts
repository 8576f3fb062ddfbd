/** Reads a topic on brokers that a user has named. They are trusted no more than that user is. */
import { addAbortListener, EventEmitter, on } from "node:events";
import { connect as connectPlainly, isIP, type LookupFunction } from "node:net";
import { checkServerIdentity, connect as connectWithTls, type PeerCertificate } from "node:tls";
import { type KafkaSettings, MIB, regularly, withDeadline } from "@fireworks/core";
import type { EachBatchPayload, ISocketFactory, Kafka, KafkaMessage } from "kafkajs";
import { createClient } from "./client.ts";
import { addCodecs, LARGEST_BATCH_BYTES } from "./codecs.ts";

const SESSION_MS = 10_000;
const HEARTBEAT_MS = 3000;
const FETCH_WAIT_MS = 1000;
const LEAVE_MS = 2000;
/** As an offset to seek to. */
const EARLIEST = "-2";
/** Node looks up no address that is given as one, so every connection asks for this name instead. */
const ANY_BROKER = "broker.invalid";

export interface UsersKafka extends Pick<KafkaSettings, "brokers" | "sasl"> {
  topic: string;
  /** `ca` is in PEM. With none, the usual authorities are trusted. */
  tls: { ca: string | undefined } | undefined;
  /** Throws for a broker that may not be reached. It is asked of those that the first ones name, too. */
  addressOf(host: string, port: number): Promise<string>;
}

/** By partition, the offset of the next message. */
export type Offsets = Record<string, string>;

export interface TopicEnds {
  /** The brokers' addresses may change, and this does not. */
  clusterId: string;
  first: Offsets;
  next: Offsets;
}

/** Its bytes are copies, so that sending it to another thread does not take its whole batch along. */
export interface UsersMessage extends Pick<KafkaMessage, "offset" | "timestamp"> {
  partition: number;
  key: Uint8Array | null;
  value: Uint8Array | null;
}

addCodecs();

function socketFactoryFor({ tls, addressOf }: UsersKafka): ISocketFactory {
  return ({ host, port, onConnect }) => {
    const lookup: LookupFunction = (_name, { all }, done) => {
      const found = (address: string): void => (all ? done(null, [{ address, family: 4 }]) : done(null, address, 4));
      addressOf(host, port).then(found, (error) => done(error, ""));
    };
    const place = { host: ANY_BROKER, port, lookup };
    const identity = {
      ca: tls?.ca,
      servername: isIP(host) ? "" : host,
      checkServerIdentity: (_name: string, certificate: PeerCertificate) => checkServerIdentity(host, certificate),
    };
    const socket = tls ? connectWithTls({ ...place, ...identity }, onConnect) : connectPlainly(place, onConnect);

    // kafkajs holds a reply in memory, however long the broker says that it is.
    let bytesAtRequest = { read: 0, written: 0 };
    socket.on("data", () => {
      const { bytesRead: read, bytesWritten: written } = socket;
      if (written !== bytesAtRequest.written) bytesAtRequest = { read, written };
      else if (read - bytesAtRequest.read > LARGEST_BATCH_BYTES) socket.destroy(new Error("its reply is too large"));
    });
    return socket;
  };
}

const clientFor = (users: UsersKafka): Kafka => createClient({ ...users, tls: undefined }, socketFactoryFor(users));

export async function endsOfTopic(users: UsersKafka): Promise<TopicEnds> {
  await using stack = new AsyncDisposableStack();
  const admin = clientFor(users).admin();
  stack.defer(() => admin.disconnect());
  await admin.connect();
  // Asking for a topic that is not there would create it, on most brokers.
  if (!(await admin.listTopics()).includes(users.topic)) throw new Error(`it has no topic named ${users.topic}`);
  const partitions = await admin.fetchTopicOffsets(users.topic);
  const { clusterId } = await admin.describeCluster();
  return {
    clusterId,
    first: Object.fromEntries(partitions.map(({ partition, low }) => [partition, low])),
    next: Object.fromEntries(partitions.map(({ partition, high }) => [partition, high])),
  };
}

/**
 * A message is committed to the group once the caller has asked for the next one. That is for those who watch the
 * group's lag: reading always starts at `from`, and a partition that is not in it is read from its beginning.
 */
export async function* messagesOfTopic(
  users: UsersKafka,
  groupId: string,
  from: Offsets,
  signal: AbortSignal,
): AsyncGenerator<UsersMessage> {
  const { topic } = users;
  const next = { ...from };
  const consumer = clientFor(users).consumer({
    groupId,
    allowAutoTopicCreation: false,
    sessionTimeout: SESSION_MS,
    maxWaitTimeInMs: FETCH_WAIT_MS,
    maxBytes: MIB,
    retry: { retries: 2, restartOnFailure: async () => false },
  });
  await using stack = new AsyncDisposableStack();
  // If the broker cannot be told, it misses the heartbeats instead.
  stack.defer(() => withDeadline(consumer.disconnect(), LEAVE_MS, "the broker").catch(() => {}));

  // kafkajs hands over a batch and waits, while the loop below gives its messages to the caller.
  const fetched = new EventEmitter();
  const batches = on(fetched, "batch", { signal }) as AsyncIterableIterator<[EachBatchPayload, () => void]>;
  const left = new AbortController();
  stack.defer(() => left.abort());
  stack.defer(async () => void (await batches.return?.()));
  consumer.on(consumer.events.CRASH, ({ payload }) => {
    if (fetched.listenerCount("error") > 0) fetched.emit("error", payload.error);
  });
  consumer.on(consumer.events.GROUP_JOIN, ({ payload }) => {
    for (const partition of payload.memberAssignment[topic] ?? []) {
      consumer.seek({ topic, partition, offset: next[partition] ?? EARLIEST });
    }
  });
  await consumer.connect();
  await consumer.subscribe({ topic, fromBeginning: true });
  await consumer.run({
    autoCommit: false,
    async eachBatch(payload) {
      const taken = Promise.withResolvers<void>();
      using _ = addAbortListener(left.signal, () => taken.resolve());
      fetched.emit("batch", payload, taken.resolve);
      await taken.promise;
    },
  });

  for await (const [{ batch, heartbeat }, done] of batches) {
    const { partition } = batch;
    // The caller may wait for long, as when its namespace is busy. After a failed heartbeat, the commit fails too.
    await using _ = regularly(HEARTBEAT_MS, heartbeat, () => {});
    for (const { key, value, timestamp, offset: own } of batch.messages) {
      yield {
        partition,
        offset: own,
        timestamp,
        key: key && new Uint8Array(key),
        value: value && new Uint8Array(value),
      };
      const offset = String(BigInt(own) + 1n);
      next[partition] = offset;
      await consumer.commitOffsets([{ topic, partition, offset }]);
    }
    done();
  }
}
