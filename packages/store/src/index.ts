export * from "./backup/export.ts";
export type { Counts } from "./backup/format.ts";
export * from "./backup/import.ts";
export * from "./open-store.ts";
export * from "./records.ts";
export * from "./retention.ts";
export { keyFileIn, Sealer } from "./sealer.ts";
export * from "./sqlite/sqlite-store.ts";
export type * from "./store.ts";
