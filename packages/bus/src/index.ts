export type * from "./bus.ts";
export * from "./in-process-bus.ts";
