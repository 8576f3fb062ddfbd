/** The programs that set-up compiles from packages/native. */
export interface Helpers {
  addon: string;
  pager: string;
  launcher: string;
  tether: string;
}

export interface MicroVmImage {
  kernel: string;
  initrd: string;
  rootDrive: string;
  agentsDrive: string;
}

export interface FirecrackerAssets {
  name: "firecracker";
  accel: "kvm";
  helpers: Helpers;
  image: MicroVmImage;
  binary: string;
  jailer: string;
}

export interface QemuAssets {
  name: "qemu";
  accel: "kvm" | "emulated";
  helpers: Helpers;
  image: MicroVmImage;
}

export interface GVisorAssets {
  name: "gvisor";
  accel: "native";
  helpers: Helpers;
  runsc: string;
  rootDrive: string;
  /** A folder, where a microVM has a drive. */
  agents: string;
}

/** For a sandbox whose machines are guests, with a kernel of their own. */
export type GuestAssets = FirecrackerAssets | QemuAssets | GVisorAssets;

/** What set-up has made ready, by path. */
export interface HostAssets {
  /** Installation prefixes, the same as the guest's /opt/node and /opt/python. */
  nodePrefix: string;
  pythonPrefix: string;
  /** The agents as a folder, the same as the guest's /opt/fw. */
  agents: string;
  /** The sandbox that was chosen for this host. */
  sandbox: GuestAssets | { name: "process"; accel: "none" };
}
