export type * from "./bus.ts";
export * from "./in-process-bus.ts";
export type { Offsets, TopicEnds, UsersKafka, UsersMessage } from "./kafka/users-topic.ts";

/** Loaded on demand, since kafkajs is slow to import and most installations never use it. */
export const loadKafkaBus = () => import("./kafka/kafka-bus.ts");
export const loadKafkaClient = () => import("./kafka/client.ts");
export const loadUsersTopic = () => import("./kafka/users-topic.ts");
