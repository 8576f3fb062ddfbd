import { Announcement, FwError, type KafkaSettings, KIB, ToController, ToInvoker } from "@fireworks/core";
import type { KafkaMessage } from "kafkajs";
import type { z } from "zod";
import type { Bus, Channel, ErrorReporter, PayloadStore } from "../bus.ts";
import { createClient, unreachable } from "./client.ts";
import { Reader, type ReaderOptions } from "./reader.ts";
import { type TopicKind, Topics } from "./topics.ts";
import { MAX_BATCH_BYTES, Writer } from "./writer.ts";

/** A message's key says how to read its value: the format's version, and whether it only names a stored payload. */
const INLINE = "1";
const STORED = "1:stored";
const MAX_INLINE_BYTES = MAX_BATCH_BYTES - KIB;

export function createKafkaBus(settings: KafkaSettings, payloads: PayloadStore, onError: ErrorReporter): Bus {
  const kafka = createClient(settings);
  const topics = new Topics(kafka);
  const writer = new Writer(kafka, topics);
  const readers = new Set<Reader>();
  /** For each topic, settles when all its delayed messages have been handed to the writer, or have failed. */
  const delayed = new Map<string, Promise<unknown>>();
  let isClosed = false;

  const throwUnreachable = (error: unknown): never => {
    throw unreachable(settings, error);
  };

  function publish(topic: string, kind: TopicKind, value: Buffer): Promise<number> {
    if (isClosed) throw new FwError("UNAVAILABLE", "The bus is closed.");
    const fits = value.length <= MAX_INLINE_BYTES;
    const ahead = delayed.get(topic);
    if (fits && !ahead && topics.exists(topic)) return writer.write(topic, { key: INLINE, value, partition: 0 });

    const handedOver = handOverLater(topic, kind, value, ahead);
    const turn: Promise<void> = Promise.allSettled([handedOver, ahead]).then(() => {
      if (delayed.get(topic) === turn) delayed.delete(topic);
    });
    delayed.set(topic, turn);
    return handedOver.then(({ written }) => written);
  }

  /**
   * For a message that must wait: for its payload to be stored, for its topic to be made or, to keep the order, for
   * the messages `ahead` of it. Payloads are stored side by side. The write's promise is returned inside an object, so
   * that the next message waits only until the writer has this one, and can share its batch.
   */
  async function handOverLater(
    topic: string,
    kind: TopicKind,
    value: Buffer,
    ahead: Promise<unknown> | undefined,
  ): Promise<{ written: Promise<number> }> {
    const storing = value.length > MAX_INLINE_BYTES ? payloads.put(value) : undefined;
    const [stored] = await Promise.all([storing, ahead]);
    if (!topics.exists(topic)) await topics.ensure(topic, kind);
    const message = stored ? { key: STORED, value: Buffer.from(stored) } : { key: INLINE, value };
    return { written: writer.write(topic, { ...message, partition: 0 }) };
  }

  /** Undefined if the payload has expired, or the message is of a format that this release does not know. */
  async function contentOf({ key, value }: KafkaMessage): Promise<Buffer | undefined> {
    if (String(key) === STORED) return payloads.get(String(value));
    return String(key) === INLINE && value ? value : undefined;
  }

  function channel<Message>(schema: z.ZodType<Message>, kind: TopicKind): Channel<Message> {
    return {
      publish: async (name, message) =>
        publish(`${settings.prefix}.${name}`, kind, Buffer.from(JSON.stringify(message))).catch(throwUnreachable),

      trim: (name, before) => topics.trim(`${settings.prefix}.${name}`, before).catch(throwUnreachable),

      async subscribe(name, receive, from, onBreak) {
        const topic = `${settings.prefix}.${name}`;
        const read = async (message: KafkaMessage): Promise<void> => {
          const { offset } = message;
          // If the store of payloads is away, this throws, and the reader comes back to the message.
          const bytes = await contentOf(message);
          try {
            if (!bytes) throw new Error(`Message ${offset} of ${topic} has expired, or is of another format.`);
            receive(schema.parse(JSON.parse(bytes.toString())), Number(offset));
          } catch (error) {
            onError(error);
          }
        };
        const options: ReaderOptions = {
          kafka,
          topic,
          from,
          look: () => topics.ensure(topic, kind),
          receive: read,
          onError: (error) => onError(unreachable(settings, error)),
          onBreak(position) {
            onError(new Error(`${topic} has lost messages, and is read again from position ${position}.`));
            onBreak?.(position);
          },
        };
        const reader = await Reader.open(options).catch(throwUnreachable);
        readers.add(reader);
        return {
          async [Symbol.asyncDispose]() {
            readers.delete(reader);
            await reader[Symbol.asyncDispose]();
          },
        };
      },
    };
  }

  return {
    isDurable: true,
    toInvokers: channel(ToInvoker, "journal"),
    toControllers: channel(ToController, "passing"),
    announcements: channel(Announcement, "passing"),
    async [Symbol.asyncDispose]() {
      isClosed = true;
      await Promise.all([...readers, writer].map((part) => part[Symbol.asyncDispose]()));
    },
  };
}
