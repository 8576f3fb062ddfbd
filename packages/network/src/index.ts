export type { LinkKind } from "./guest-link.ts";
export { createMmdsServer, MMDS_DOCUMENT_KEY } from "./mmds.ts";
export { ip, type NetNamespace } from "./net-namespace.ts";
export { Network, type NetworkOptions } from "./network.ts";
export { HTTP_PORT } from "./rules.ts";
export { type NetworkAttachment, newUserId, Slot } from "./slot.ts";
export { FORWARDING, LINK_PREFIX, TABLE_PREFIX } from "./uplink.ts";
