export { MMDS_DOCUMENT_KEY, serveMmds } from "./mmds.ts";
export { Network, type NetworkOptions } from "./network.ts";
export type { Slot } from "./slot.ts";
