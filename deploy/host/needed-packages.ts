import type { Settings } from "@fireworks/core";
import { isRootless } from "@fireworks/native";
import { knownKvmVerdict } from "./kvm.ts";
import { COMPILER_PACKAGES, GUEST_PACKAGES, MICROVM_PACKAGES } from "./system-packages.ts";

/** Whether set-up will begin with a microVM. Where it begins with gVisor, it needs neither QEMU nor a guest kernel. */
export function expectsMicroVms(settings: Settings): boolean {
  return settings.vmm ? settings.vmm === "qemu" || settings.vmm === "firecracker" : knownKvmVerdict(settings).works;
}

/** The system packages that these settings need. */
export function packagesFor(settings: Settings): Record<string, string> {
  if (settings.vmm === "process") return COMPILER_PACKAGES;
  const packages: Record<string, string> = { ...COMPILER_PACKAGES, ...GUEST_PACKAGES };
  if (expectsMicroVms(settings)) Object.assign(packages, MICROVM_PACKAGES);
  if (isRootless && settings.egress === "public") packages.slirp4netns = "slirp4netns";
  return packages;
}
