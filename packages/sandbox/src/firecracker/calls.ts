/** What the driver asks of Firecracker. Paths are relative to the jail, so every clone finds its own files at them. */
import { GUEST_NETWORK } from "@fireworks/core";
import { KVM_CLOCK_ARGUMENTS, kernelArguments } from "../guest/kernel-arguments.ts";
import type { Launch } from "../guest/launch.ts";
import { SNAPSHOT_FILES } from "../machine.ts";
import type { ApiCall } from "./api.ts";
import { PAGER_SOCKET } from "./pager.ts";

export const JAILED = {
  kernel: "vmlinux",
  initrd: "initrd",
  rootDrive: "root.img",
  agentsDrive: "agents.img",
  codeDrive: "code.img",
  /** It differs from `SNAPSHOT_FILES.state`, since a restored VM may write a snapshot of its own under that name. */
  restoredState: "restored-state",
} as const;

const NIC = "eth0";

const put = (path: string, body: object): ApiCall => ({ method: "PUT", path, body });

function drive(id: string, path: string, isReadOnly: boolean): ApiCall {
  return put(`/drives/${id}`, { drive_id: id, path_on_host: path, is_root_device: false, is_read_only: isReadOnly });
}

export function configureBoot(launch: Launch): ApiCall[] {
  const { size, willSnapshot } = launch;
  const { tap, mac, mmdsAddress } = GUEST_NETWORK;
  return [
    put("/machine-config", { vcpu_count: size.cpus, mem_size_mib: size.memoryMb, track_dirty_pages: willSnapshot }),
    put("/boot-source", {
      kernel_image_path: JAILED.kernel,
      initrd_path: JAILED.initrd,
      boot_args: [...kernelArguments(launch), ...KVM_CLOCK_ARGUMENTS, "reboot=k", "swiotlb=noforce"].join(" "),
    }),
    // In the order of the guest's /dev/vda and on.
    drive("root", JAILED.rootDrive, true),
    drive("agents", JAILED.agentsDrive, true),
    drive("code", JAILED.codeDrive, true),
    ...(size.diskMb > 0 ? [drive("scratch", SNAPSHOT_FILES.scratch, false)] : []),
    put(`/network-interfaces/${NIC}`, { iface_id: NIC, host_dev_name: tap, guest_mac: mac }),
    put("/mmds/config", { version: "V2", network_interfaces: [NIC], ipv4_address: mmdsAddress }),
  ];
}

export function loadSnapshot({ willSnapshot, userfault, slot }: Launch, advancesClock: boolean): ApiCall {
  return put("/snapshot/load", {
    snapshot_path: JAILED.restoredState,
    mem_backend: userfault
      ? { backend_type: "Uffd", backend_path: PAGER_SOCKET }
      : { backend_type: "File", backend_path: SNAPSHOT_FILES.memory },
    track_dirty_pages: willSnapshot,
    resume_vm: false,
    clock_realtime: advancesClock,
    ...(slot.link.name !== GUEST_NETWORK.tap && {
      network_overrides: [{ iface_id: NIC, host_dev_name: slot.link.name }],
    }),
  });
}

export const fillMmds = (store: object): ApiCall => put("/mmds", store);

export const START: ApiCall = put("/actions", { action_type: "InstanceStart" });
export const PAUSE: ApiCall = { method: "PATCH", path: "/vm", body: { state: "Paused" } };
export const RESUME: ApiCall = { method: "PATCH", path: "/vm", body: { state: "Resumed" } };

/** A Diff writes only the pages that changed, in place: over holes after a boot, over a copy of the base after a load. */
export const createSnapshot = (type: "Diff" | "Full", memoryFile: string): ApiCall =>
  put("/snapshot/create", { snapshot_type: type, snapshot_path: SNAPSHOT_FILES.state, mem_file_path: memoryFile });
