export * from "./records.ts";
export * from "./retention.ts";
export * from "./sqlite/sqlite-store.ts";
export type * from "./store.ts";
