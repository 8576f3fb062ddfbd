import type { Acceleration } from "./settings.ts";

export interface GuestImage {
  /** Changes whenever any of the files does. */
  id: string;
  kernel: string;
  initrd: string;
  rootDrive: string;
  agentsDrive: string;
}

export type VmmChoice =
  | { name: "qemu"; accel: Exclude<Acceleration, "none"> }
  | { name: "firecracker"; accel: "kvm"; binary: string; jailer: string };

/** What set-up has made ready, by path. */
export interface HostAssets {
  /** Installation prefixes, the same as the guest's /opt/node and /opt/python. */
  nodePrefix: string;
  pythonPrefix: string;
  /** The agents as a folder, the same as the guest's /opt/fw. */
  agents: string;
  /** Absent for the `process` sandbox. */
  microvm?: { vmm: VmmChoice; image: GuestImage; addon: string; pager: string };
}
