/** Fires a trigger for each message on a topic of the user's own, in the form of OpenWhisk's messaging package. */
import { isUtf8 } from "node:buffer";
import type { Offsets, TopicEnds, UsersMessage } from "@fireworks/bus";
import { checkJson, FwError, JsonText, MIB, regularly } from "@fireworks/core";
import { validate } from "../validation.ts";
import { connectionOf, KafkaConfig } from "./kafka-config.ts";
import { askInThread } from "./kafka-thread.ts";
import type { Reach } from "./reach.ts";
import type { FeedEvent, FeedSource } from "./source.ts";

const CHECK_MS = 30_000;
const GRANTS_MS = 1000;

/** Bytes that are not UTF-8 come in base64 even unasked, and say so, since as text some of them would be lost. */
function encoded(field: "key" | "value", given: Uint8Array | null, isBinary: boolean): Record<string, unknown> {
  const bytes = given && Buffer.from(given);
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

async function eventOf(
  message: UsersMessage,
  config: KafkaConfig,
  { limits }: Reach,
): Promise<Omit<FeedEvent, "cursor">> {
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

/** Offsets mean something only in the cluster that gave them. */
interface Position {
  clusterId: string;
  offsets: Offsets;
}

const positionOf = (cursor: string): Position => JSON.parse(cursor);
const cursorOf = (position: Position): string => JSON.stringify(position);

/** Its cursor is a `Position`, as JSON. */
export const kafkaMessages: FeedSource = {
  waitsForRule: true,

  continues: (updated, old) =>
    updated.config.topic === old.config.topic &&
    positionOf(updated.cursor).clusterId === positionOf(old.cursor).clusterId,

  async start(feed, reach) {
    const config = validate(KafkaConfig, feed.config, "The feed");
    const connection = connectionOf(config, reach);
    for (const { hostname, port } of config.brokers.map((broker) => new URL(`kafka://${broker}`))) {
      await connection.addressOf(hostname, Number(port));
    }
    try {
      const replies = askInThread<TopicEnds>(feed.namespace, { config, reach }, AbortSignal.timeout(CHECK_MS));
      const [{ clusterId, first, next }] = (await Array.fromAsync(replies)) as [TopicEnds];
      return cursorOf({ clusterId, offsets: config.fromBeginning ? first : next });
    } catch (cause) {
      throw new FwError(
        "BAD_REQUEST",
        `Kafka at ${config.brokers.join(", ")} cannot be read: ${(cause as Error).message}`,
      );
    }
  },

  async *events(feed, cursor, { reach, signal }) {
    const config = validate(KafkaConfig, feed.config, "The feed");
    const { group = `fireworks/${feed.namespace}/${feed.name}` } = config;
    const { clusterId, offsets } = positionOf(cursor);

    // A connection is checked only as it opens, so all are opened again when the namespace's grants change.
    const regranted = new AbortController();
    const granted = String(reach().allow);
    const checkGrants = async (): Promise<void> => {
      if (String(reach().allow) !== granted) regranted.abort();
    };
    await using _ = regularly(GRANTS_MS, checkGrants, (error) => regranted.abort(error));

    const job = { config, reach: reach(), messages: { group, offsets } };
    const ended = AbortSignal.any([signal, regranted.signal]);
    for await (const message of askInThread<UsersMessage>(feed.namespace, job, ended)) {
      offsets[message.partition] = String(BigInt(message.offset) + 1n);
      yield { ...(await eventOf(message, config, reach())), cursor: cursorOf({ clusterId, offsets }) };
    }
  },
};
