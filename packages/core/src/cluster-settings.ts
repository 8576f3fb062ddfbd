import { z } from "zod";

export const anyCase = <T extends z.ZodType<unknown, string>>(schema: T): z.ZodPipe<z.ZodString, T> =>
  z.string().trim().toLowerCase().pipe(schema);

export const Role = z.enum(["all", "controller", "invoker"]);
export type Role = z.infer<typeof Role>;

/**
 * Sophon's policies are named WARM/COLD, by how they choose an invoker for each kind of start: `ma` takes the one with
 * the most memory available, `mc` the one where eviction costs least, and `sr` is sticky-random.
 */
export const PolicyName = z.enum(["ma/mc", "ma/ma", "sr/mc", "sr/ma", "sticky-random"]);
export type PolicyName = z.infer<typeof PolicyName>;

const TopicPart = z.string().regex(/^[\w-]{1,100}$/, "must be up to 100 letters, digits, _ and -");
export const Broker = z.string().regex(/^[\w.-]+:\d{1,5}$/, "must be HOST:PORT, with commas between brokers");
export const SaslMechanism = z.enum(["plain", "scram-sha-256", "scram-sha-512"]);

export const ClusterVariables = z.object({
  FW_KAFKA: z
    .string()
    .transform((list) => list.split(",").map((broker) => broker.trim()))
    .pipe(z.array(Broker))
    .optional(),
  FW_KAFKA_PREFIX: TopicPart.default("fireworks"),
  FW_KAFKA_TLS: z.stringbool().optional(),
  FW_KAFKA_CA: z.string().optional(),
  FW_KAFKA_CERT: z.string().optional(),
  FW_KAFKA_KEY: z.string().optional(),
  FW_KAFKA_SASL: anyCase(SaslMechanism).default("scram-sha-512"),
  FW_KAFKA_USER: z.string().optional(),
  FW_KAFKA_PASSWORD: z.string().default(""),
  FW_COUCHDB: z.url({ protocol: /^https?$/ }).optional(),
  FW_COUCHDB_CA: z.string().optional(),
  FW_NAME: TopicPart.optional(),
  FW_PEER_ADDRESS: z.ipv4().optional(),
  FW_PLACEMENT: anyCase(PolicyName).default("ma/mc"),
  FW_LOST_SECONDS: z.coerce.number().min(3).max(3600).default(15),
  FW_DRAIN_SECONDS: z.coerce.number().min(0).max(3600).optional(),
});
type ClusterVariables = z.infer<typeof ClusterVariables>;

export interface KafkaSettings {
  brokers: string[];
  prefix: string;
  /** Paths of PEM files. */
  tls: Record<"ca" | "cert" | "key", string | undefined> | undefined;
  sasl: { mechanism: ClusterVariables["FW_KAFKA_SASL"]; password: string; username: string } | undefined;
}

export interface ClusterSettings {
  kafka: KafkaSettings | undefined;
  couchdb: string | undefined;
  /** The path of a PEM file. */
  couchdbCa: string | undefined;
  name: string | undefined;
  peerAddress: string | undefined;
  placement: PolicyName;
  lostMs: number;
  drainMs: number;
}

export function clusterSettings(env: ClusterVariables): ClusterSettings {
  const usualDrainSeconds = env.FW_KAFKA ? 90 : 10;
  return {
    kafka: kafkaSettings(env),
    couchdb: env.FW_COUCHDB,
    couchdbCa: env.FW_COUCHDB_CA,
    name: env.FW_NAME,
    peerAddress: env.FW_PEER_ADDRESS,
    placement: env.FW_PLACEMENT,
    lostMs: env.FW_LOST_SECONDS * 1000,
    drainMs: (env.FW_DRAIN_SECONDS ?? usualDrainSeconds) * 1000,
  };
}

function kafkaSettings(env: ClusterVariables): KafkaSettings | undefined {
  if (!env.FW_KAFKA) return undefined;
  const files = { ca: env.FW_KAFKA_CA, cert: env.FW_KAFKA_CERT, key: env.FW_KAFKA_KEY };
  const usesTls = env.FW_KAFKA_TLS ?? Object.values(files).some(Boolean);
  const username = env.FW_KAFKA_USER;
  return {
    brokers: env.FW_KAFKA,
    prefix: env.FW_KAFKA_PREFIX,
    tls: usesTls ? files : undefined,
    sasl: username ? { mechanism: env.FW_KAFKA_SASL, password: env.FW_KAFKA_PASSWORD, username } : undefined,
  };
}
