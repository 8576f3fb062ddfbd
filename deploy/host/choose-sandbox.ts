import { FwError, type GuestAssets, type GVisorAssets, type QemuAssets, type Settings } from "@fireworks/core";
import { findFirecracker, inspectFirecracker, jailObstacle } from "./find-firecracker.ts";
import { downloadFirecracker } from "./firecracker-release.ts";
import type { KvmVerdict } from "./kvm.ts";
import type { Say } from "./toolchain.ts";

/** Each sets up what it needs when it is asked, and throws if this host cannot have it. */
export interface Candidates {
  kvm(): Promise<KvmVerdict>;
  microVm(): Promise<Pick<QemuAssets, "image" | "helpers">>;
  gVisor(): Promise<GVisorAssets>;
  /** Whether a Firecracker clone's clocks would count its time as a snapshot. */
  canFirecrackerKeepTime(): boolean;
}

/**
 * The strongest boundary that runs at native speed: Firecracker, QEMU on KVM, and then gVisor. Emulated QEMU is the
 * last resort. What the user asked for by name is never replaced.
 */
export async function chooseSandbox(settings: Settings, say: Say, candidates: Candidates): Promise<GuestAssets> {
  if (settings.vmm === "gvisor") return candidates.gVisor();
  const kvm = await candidates.kvm();
  if (kvm.works) return chooseOnKvm(settings, say, candidates);
  if (settings.vmm === "firecracker") {
    throw new FwError("HOST_UNSUPPORTED", `Firecracker needs KVM, but ${kvm.reason}.`, {
      remedy: "Use a host with hardware virtualisation, or unset FW_VMM to run on gVisor.",
    });
  }
  if (settings.vmm !== "qemu") {
    try {
      return await candidates.gVisor();
    } catch (thrown) {
      const { code, message, remedy } = FwError.from(thrown);
      // A download that failed says nothing about the host, and is no reason to give up the boundary.
      if (settings.runsc || code !== "HOST_UNSUPPORTED") throw thrown;
      say(`Using emulated QEMU, which is slow and no security boundary, in place of gVisor. ${message} ${remedy}`);
    }
  }
  return { name: "qemu", accel: "emulated", ...(await candidates.microVm()) };
}

async function chooseOnKvm(settings: Settings, say: Say, candidates: Candidates): Promise<GuestAssets> {
  const microVm = await candidates.microVm();
  const qemu: QemuAssets = { name: "qemu", accel: "kvm", ...microVm };
  if (settings.vmm === "qemu") return qemu;
  const isAskedFor = settings.vmm === "firecracker" || Boolean(settings.firecracker);
  if (!isAskedFor && !candidates.canFirecrackerKeepTime()) {
    say("Using QEMU on KVM in place of Firecracker, which needs Linux 5.16 and the TSC to keep its clones' time.");
    return qemu;
  }
  try {
    const obstacle = jailObstacle(settings);
    if (obstacle) throw obstacle;
    const { binary, jailer } =
      (await findFirecracker(settings)) ?? (await inspectFirecracker(await downloadFirecracker(settings, say)));
    return { name: "firecracker", accel: "kvm", binary, jailer, ...microVm };
  } catch (error) {
    if (isAskedFor) throw error;
    say(`Using QEMU on KVM in place of Firecracker. ${FwError.from(error).message}`);
    return qemu;
  }
}
