/** Fires a trigger for each message on a topic of the user's own, in the form of OpenWhisk's messaging package. */
import { isUtf8 } from "node:buffer";
import { loadUsersTopic, type Offsets, type UsersKafka, type UsersMessage } from "@fireworks/bus";
import {
  checkJson,
  FwError,
  GUEST_NETWORK,
  JsonText,
  MIB,
  regularly,
  stringifyOutline,
  withDeadline,
} from "@fireworks/core";
import { z } from "zod";
import { validate } from "../validation.ts";
import { checkedAddress, type Reach } from "./reach.ts";
import type { FeedEvent, FeedSource } from "./source.ts";

const CHECK_MS = 30_000;
const GRANTS_MS = 1000;
const MOST_BROKERS = 32;
const LOOPBACK_NAMES = ["localhost", "127.0.0.1"];

/** A feed's arrays stay JSON text. */
function brokerList(given: unknown): unknown {
  if (given instanceof JsonText) return JSON.parse(stringifyOutline(given));
  return typeof given === "string" ? given.split(",").map((broker) => broker.trim()) : given;
}

const flag = z.boolean().or(z.stringbool()).default(false);
const Broker = z.string().regex(/^[\w.-]+:\d{1,5}$/, "must be HOST:PORT");

const Config = z
  .object({
    brokers: z.preprocess(brokerList, z.array(Broker).min(1).max(MOST_BROKERS)),
    topic: z.string().regex(/^[\w.-]{1,249}$/, "must be the name of a topic"),
    isJSONData: flag,
    isBinaryKey: flag,
    isBinaryValue: flag,
    fromBeginning: flag,
    group: z.string().min(1).max(249).optional(),
    user: z.string().optional(),
    password: z.string().default(""),
    mechanism: z.enum(["plain", "scram-sha-256", "scram-sha-512"]).default("plain"),
    tls: flag,
    ca: z.string().optional(),
  })
  .refine(
    ({ isJSONData, isBinaryValue }) => !(isJSONData && isBinaryValue),
    "isJSONData and isBinaryValue exclude each other",
  );
type Config = z.infer<typeof Config>;

function connectionOf({ brokers, topic, user, password, mechanism, tls, ca }: Config, reach: () => Reach): UsersKafka {
  return {
    brokers,
    topic,
    sasl: user ? { mechanism, username: user, password } : undefined,
    tls: tls || ca ? { ca } : undefined,
    async addressOf(host, port) {
      // A broker on this host calls itself by a loopback name. The namespace needs the grant of its port all the same.
      const name = LOOPBACK_NAMES.includes(host) ? GUEST_NETWORK.hostName : host;
      return checkedAddress(new URL(`http://${name}:${port}`), reach());
    },
  };
}

/** Bytes that are not UTF-8 come in base64 even unasked, and say so, since as text some of them would be lost. */
function encoded(field: "key" | "value", bytes: Buffer | null, isBinary: boolean): Record<string, unknown> {
  if (bytes === null || isBinary) return { [field]: bytes?.toString("base64") ?? null };
  if (isUtf8(bytes)) return { [field]: bytes.toString() };
  return { [field]: bytes.toString("base64"), [`${field}Encoding`]: "base64" };
}

/** Text that is not JSON stays text. */
async function asJson(text: string, maxDepth: number): Promise<unknown> {
  try {
    await checkJson(text, "The message", maxDepth);
    return new JsonText(text.trim());
  } catch {
    return text;
  }
}

async function eventOf(message: UsersMessage, config: Config, { limits }: Reach): Promise<Omit<FeedEvent, "cursor">> {
  const { partition, offset, timestamp, key, value } = message;
  const place = { topic: config.topic, partition, offset: Number(offset) };
  // The time tells a message from an earlier one at its offset, in a topic that has been made again.
  const eventKey = JSON.stringify([place, timestamp]);
  if ((key?.length ?? 0) + (value?.length ?? 0) > limits.payloadBytes) {
    const fault = `The message is larger than ${limits.payloadBytes / MIB} MB.`;
    return { key: eventKey, payload: { messages: [place] }, fault };
  }
  const content = { ...encoded("key", key, config.isBinaryKey), ...encoded("value", value, config.isBinaryValue) };
  if (config.isJSONData && typeof content.value === "string" && !content.valueEncoding) {
    content.value = await asJson(content.value, limits.jsonDepth);
  }
  return { key: eventKey, payload: { messages: [{ ...place, ...content }] } };
}

/** Its cursor is the offsets, as JSON. */
export const kafkaMessages: FeedSource = {
  waitsForRule: true,

  continues: (feed, old) => feed.config.topic === old.config.topic,

  async start(feed, reach) {
    const config = validate(Config, feed.config, "The feed");
    const connection = connectionOf(config, () => reach);
    for (const { hostname, port } of config.brokers.map((broker) => new URL(`kafka://${broker}`))) {
      await connection.addressOf(hostname, Number(port));
    }
    const { endsOfTopic } = await loadUsersTopic();
    try {
      const { first, next } = await withDeadline(endsOfTopic(connection), CHECK_MS, "the brokers");
      return JSON.stringify(config.fromBeginning ? first : next);
    } catch (cause) {
      throw new FwError(
        "BAD_REQUEST",
        `Kafka at ${config.brokers.join(", ")} cannot be read: ${(cause as Error).message}`,
      );
    }
  },

  async *events(feed, cursor, { reach, signal }) {
    const config = validate(Config, feed.config, "The feed");
    const { group = `fireworks/${feed.namespace}/${feed.name}` } = config;
    const offsets: Offsets = JSON.parse(cursor);

    // A connection is checked only as it opens, so all are opened again when the namespace's grants change.
    const regranted = new AbortController();
    const granted = String(reach().allow);
    const checkGrants = async (): Promise<void> => {
      if (String(reach().allow) !== granted) regranted.abort();
    };
    await using _ = regularly(GRANTS_MS, checkGrants, (error) => regranted.abort(error));

    const { messagesOfTopic } = await loadUsersTopic();
    const ended = AbortSignal.any([signal, regranted.signal]);
    for await (const message of messagesOfTopic(connectionOf(config, reach), group, offsets, ended)) {
      offsets[message.partition] = String(BigInt(message.offset) + 1n);
      yield { ...(await eventOf(message, config, reach())), cursor: JSON.stringify(offsets) };
    }
  },
};
