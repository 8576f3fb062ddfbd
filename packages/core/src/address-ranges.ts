/** Both come from the range set aside for benchmarks, which neither the internet nor private networks use. */
export const CLONE_RANGE = "198.18.0.0/16";
export const UPLINK_RANGE = "198.19.0.0/16";

/** Between the hosts of a job. No guest may send to it, or it could write into another's job. */
export const VXLAN_PORT = 4789;

export const LINK_LOCAL = "169.254.0.0/16";
export const PLATFORM_RANGES = [CLONE_RANGE, UPLINK_RANGE, "169.254.76.0/23"];
export const NOT_PUBLIC = [
  "0.0.0.0/8",
  "10.0.0.0/8",
  "100.64.0.0/10",
  "127.0.0.0/8",
  LINK_LOCAL,
  "172.16.0.0/12",
  "192.0.0.0/24",
  "192.168.0.0/16",
  "224.0.0.0/3",
];

/**
 * Whether the range lies within the link-local one. A cloud serves the host's credentials on such an address, so only
 * a rule that names those addresses opens them, and a wider one such as 0.0.0.0/0 does not.
 */
export const namesLinkLocal = (cidr: string): boolean =>
  cidr.startsWith("169.254.") && Number(cidr.split("/")[1]) >= 16;
