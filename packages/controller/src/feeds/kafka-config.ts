import type { UsersKafka } from "@fireworks/bus";
import { Broker, GUEST_NETWORK, JsonText, SaslMechanism, stringifyOutline } from "@fireworks/core";
import { z } from "zod";
import { checkedAddress, type Reach } from "./reach.ts";

const MOST_BROKERS = 32;
const LOOPBACK_NAMES = ["localhost", "127.0.0.1"];

/** A feed's arrays stay JSON text. */
function brokerList(given: unknown): unknown {
  if (given instanceof JsonText) return JSON.parse(stringifyOutline(given));
  return typeof given === "string" ? given.split(",").map((broker) => broker.trim()) : given;
}

const flag = z.boolean().or(z.stringbool()).default(false);

export const KafkaConfig = z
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
    mechanism: SaslMechanism.default("plain"),
    tls: flag,
    ca: z.string().optional(),
  })
  .refine(
    ({ isJSONData, isBinaryValue }) => !(isJSONData && isBinaryValue),
    "isJSONData and isBinaryValue exclude each other",
  );
export type KafkaConfig = z.infer<typeof KafkaConfig>;

export function connectionOf(
  { brokers, topic, user, password, mechanism, tls, ca }: KafkaConfig,
  reach: Reach,
): UsersKafka {
  return {
    brokers,
    topic,
    sasl: user ? { mechanism, username: user, password } : undefined,
    tls: tls || ca ? { ca } : undefined,
    async addressOf(host, port) {
      // A broker on this host calls itself by a loopback name. The namespace needs the grant of its port all the same.
      const name = LOOPBACK_NAMES.includes(host) ? GUEST_NETWORK.hostName : host;
      return checkedAddress(new URL(`http://${name}:${port}`), reach);
    },
  };
}
