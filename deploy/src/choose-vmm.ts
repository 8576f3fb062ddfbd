import type { GuestImage, Settings, VmmChoice } from "@fireworks/core";
import { probeKvm } from "./kvm.ts";
import type { Say } from "./toolchain.ts";

export async function chooseVmm(settings: Settings, say: Say, image: GuestImage): Promise<VmmChoice> {
  return { name: "qemu", accel: (await probeKvm(settings, say, image)).works ? "kvm" : "emulated" };
}
