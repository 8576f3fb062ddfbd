export * from "./desk.ts";
export type * from "./runner.ts";
export * from "./takeover.ts";
