/** Settings of the host's kernel that Firecracker's makers warn of. */
import { existsSync, readFileSync } from "node:fs";
import { release } from "node:os";
import type { Settings } from "@fireworks/core";
import { cgroupVersion, isCgroupWritable } from "@fireworks/sandbox";
import { knownKvmVerdict } from "../kvm.ts";
import { type Finding, ok, warn } from "./check.ts";

export interface KernelFacts {
  release: string;
  usesKvm: boolean;
  /** The version of control groups, if guests can be given any. */
  cgroups: 1 | 2 | undefined;
  mounts: string;
  swaps: string;
  /** KVM's parameter nx_huge_pages. */
  nxHugePages: string;
}

export function kernelFacts(settings: Settings): KernelFacts {
  const read = (path: string): string => (existsSync(path) ? readFileSync(path, "utf8").trim() : "");
  return {
    release: release(),
    usesKvm: settings.vmm !== "gvisor" && settings.vmm !== "process" && knownKvmVerdict(settings).works,
    cgroups: isCgroupWritable() ? cgroupVersion() : undefined,
    mounts: read("/proc/mounts"),
    swaps: read("/proc/swaps"),
    nxHugePages: read("/sys/module/kvm/parameters/nx_huge_pages"),
  };
}

export function checkRestores({ release, usesKvm, cgroups, mounts, nxHugePages }: KernelFacts): Finding {
  if (!usesKvm) return ok("nothing here is known to slow them");
  if (cgroups === 1) {
    return warn(
      "control groups of version 1 slow every restore on KVM",
      "Boot with systemd.unified_cgroup_hierarchy=1.",
    );
  }
  // Making a VM moves a thread of KVM's between control groups, which waits for a lock that Linux 6.1 made slow.
  const isMitigated = /^\S+ \S+ cgroup2 \S*favordynmods/m.test(mounts) || nxHugePages === "never";
  if (release.startsWith("6.1.") && !isMitigated) {
    return warn("Linux 6.1 is slow to make each VM", "Run: mount -o remount,favordynmods /sys/fs/cgroup");
  }
  return ok("nothing here is known to slow them");
}

export function checkSwap({ swaps, cgroups }: KernelFacts): Finding {
  // The first line is a heading, and zram stays in memory.
  const onDisk = swaps.split("\n").filter((line) => line.startsWith("/") && !line.startsWith("/dev/zram"));
  if (onDisk.length === 0) return ok("none on a disk");
  if (cgroups === 2) return ok("guests' control groups keep them out of it");
  return warn("guests' memory, with their secrets, can be written to it", "Run: swapoff -a, or encrypt the swap.");
}
