import { GUEST_NETWORK } from "@fireworks/core";

/** init's environment. A microVM's kernel takes these among its own arguments, and hands them on. */
export const INIT_SETTINGS = [
  `fw_address=${GUEST_NETWORK.address}`,
  `fw_gateway=${GUEST_NETWORK.gateway}`,
  `fw_gateway_mac=${GUEST_NETWORK.gatewayMac}`,
  `fw_mtu=${GUEST_NETWORK.mtu}`,
  `fw_port=${GUEST_NETWORK.initPort}`,
  `fw_mmds=${GUEST_NETWORK.mmdsAddress}`,
];
