import { FwError, type Settings, type VmmChoice } from "@fireworks/core";
import { findFirecracker, inspectFirecracker, jailObstacle } from "./find-firecracker.ts";
import { downloadFirecracker } from "./firecracker-release.ts";
import type { KvmVerdict } from "./kvm.ts";
import type { Say } from "./toolchain.ts";

/** Firecracker where it can run, and else QEMU. What the user asked for by name is never replaced. */
export async function chooseVmm(settings: Settings, say: Say, kvm: KvmVerdict): Promise<VmmChoice> {
  if (!kvm.works && settings.vmm === "firecracker") {
    throw new FwError("HOST_UNSUPPORTED", `Firecracker needs KVM, but ${kvm.reason}.`, {
      remedy: "Use a host with hardware virtualisation, or unset FW_VMM to run emulated microVMs.",
    });
  }
  if (!kvm.works) return { name: "qemu", accel: "emulated" };
  if (settings.vmm === "qemu") return { name: "qemu", accel: "kvm" };
  try {
    const obstacle = jailObstacle(settings);
    if (obstacle) throw obstacle;
    const { binary, jailer } =
      (await findFirecracker(settings)) ?? (await inspectFirecracker(await downloadFirecracker(settings, say)));
    return { name: "firecracker", accel: "kvm", binary, jailer };
  } catch (error) {
    if (settings.vmm === "firecracker" || settings.firecracker) throw error;
    say(`Using QEMU on KVM in place of Firecracker. ${FwError.from(error).message}`);
    return { name: "qemu", accel: "kvm" };
  }
}
