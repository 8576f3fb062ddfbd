export type { Demand } from "./host.ts";
export * from "./placement.ts";
