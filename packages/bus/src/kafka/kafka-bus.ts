import { Announcement, FwError, type KafkaSettings, KIB, ToController, ToInvoker } from "@fireworks/core";
import type { KafkaMessage } from "kafkajs";
import type { z } from "zod";
import type { Bus, Channel, ErrorReporter, PayloadStore } from "../bus.ts";
import { createClient, unreachable } from "./client.ts";
import { Reader } from "./reader.ts";
import { Topics } from "./topics.ts";
import { MAX_BATCH_BYTES, Writer } from "./writer.ts";

/** A message's key says how to read its value: the format's version, and whether it only names a stored payload. */
const INLINE = "1";
const STORED = "1:stored";
const MAX_INLINE_BYTES = MAX_BATCH_BYTES - KIB;

export function createKafkaBus(settings: KafkaSettings, payloads: PayloadStore, onError: ErrorReporter): Bus {
  const kafka = createClient(settings);
  const topics = new Topics(kafka);
  const writer = new Writer(kafka);
  const readers = new Set<Reader>();
  /** For each topic, the last publish that is not with the writer yet. Later ones wait behind it. */
  const delayed = new Map<string, Promise<unknown>>();
  let isClosed = false;

  const named = (error: unknown): never => {
    throw unreachable(settings, error);
  };

  function publish(topic: string, value: Buffer): Promise<number> {
    if (isClosed) throw new FwError("UNAVAILABLE", "The bus is closed.");
    const fits = value.length <= MAX_INLINE_BYTES;
    const ahead = delayed.get(topic);
    if (fits && !ahead && topics.exists(topic)) return writer.write(topic, { key: INLINE, value, partition: 0 });

    const prepare = async () => {
      const [stored] = await Promise.all([fits ? undefined : payloads.put(value), ahead]);
      if (!topics.exists(topic)) await topics.ensure(topic);
      const message = stored ? { key: STORED, value: Buffer.from(stored) } : { key: INLINE, value };
      return { written: writer.write(topic, { ...message, partition: 0 }) };
    };
    const handedOver = prepare();
    const turn: Promise<unknown> = Promise.allSettled([handedOver, ahead]).then(
      () => delayed.get(topic) === turn && delayed.delete(topic),
    );
    delayed.set(topic, turn);
    return handedOver.then(({ written }) => written);
  }

  function channel<Message>(schema: z.ZodType<Message>): Channel<Message> {
    return {
      publish: async (name, message) =>
        publish(`${settings.prefix}.${name}`, Buffer.from(JSON.stringify(message))).catch(named),

      async subscribe(name, receive, from) {
        const topic = `${settings.prefix}.${name}`;
        const read = async ({ key, value, offset }: KafkaMessage): Promise<void> => {
          const bytes = String(key) === STORED ? await payloads.get(String(value)) : String(key) === INLINE && value;
          try {
            if (!bytes) throw new Error(`Message ${offset} of ${topic} has expired, or is of another format.`);
            receive(schema.parse(JSON.parse(bytes.toString())), Number(offset));
          } catch (error) {
            onError(error);
          }
        };
        const { first, next } = await topics.ensure(topic).catch(named);
        // A position past the end comes from a topic that has since been made anew.
        const start = from === undefined ? next : from > next ? first : Math.max(first, from);
        const report = (error: unknown): void => onError(unreachable(settings, error));
        const reader = await Reader.open({ kafka, topic, from: start, receive: read, onError: report }).catch(named);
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
    toInvokers: channel(ToInvoker),
    toControllers: channel(ToController),
    announcements: channel(Announcement),
    async [Symbol.asyncDispose]() {
      isClosed = true;
      await Promise.all([...readers, writer].map((part) => part[Symbol.asyncDispose]()));
    },
  };
}
