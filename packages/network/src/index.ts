export { MMDS_DOCUMENT_KEY, serveMmds } from "./mmds.ts";
export { Network, type NetworkOptions } from "./network.ts";
export type { Slot } from "./slot.ts";
export { FORWARDING, LINK_PREFIX, TABLE_PREFIX } from "./uplink.ts";
