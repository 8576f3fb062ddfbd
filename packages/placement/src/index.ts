export type { PlacementRequest } from "./host.ts";
export * from "./placement.ts";
