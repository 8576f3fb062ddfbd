/** The world as every guest sees it. Snapshots remember all of this, so it is the same in every slot. */
export const GUEST_NETWORK = {
  tap: "tap0",
  /** Leaves room for a VXLAN header. */
  mtu: 1450,
  address: "169.254.76.2",
  mac: "06:00:a9:fe:4c:02",
  gateway: "169.254.76.1",
  gatewayMac: "06:00:a9:fe:4c:01",
  initPort: 49,
  mmdsAddress: "169.254.77.1",
  /** DNS, and the API on port 80. */
  servicesAddress: "169.254.77.2",
  /** The host's loopback ports. An address of their own keeps ports 53 and 80 free for `--allow`. */
  hostAddress: "169.254.77.3",
  hostName: "host.fw.internal",
} as const;

/** Where the guest's root comes from, and a function's own system packages. */
export const DEBIAN_SOURCES = [
  "deb http://deb.debian.org/debian trixie main",
  "deb http://deb.debian.org/debian trixie-updates main",
  "deb http://deb.debian.org/debian-security trixie-security main",
];

export const GUEST_USER_ID = 1000;
export const GUEST_CODE_ROOT = "/var/task";

/** In the function's folder. It holds the `usr` and `etc` of its system packages, which init lays over the guest's. */
export const SYSTEM_FOLDER = ".fw/system";

/** In the function's folder. It holds the programs of its layers, such as ffmpeg. */
export const LAYERS_FOLDER = ".layers";
