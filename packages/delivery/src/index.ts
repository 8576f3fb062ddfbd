export * from "./call-consumer.ts";
export * from "./outbox.ts";
export type * from "./runner.ts";
export * from "./takeover.ts";
