import { join } from "node:path";
import type { Helpers, HostAssets, MicroVmImage, Settings } from "@fireworks/core";
import { isRootless } from "@fireworks/native";
import { hostStampsClocks } from "@fireworks/sandbox";
import { ensureAgentsDrive } from "../image/guest-agents.ts";
import { ensureKernel } from "../image/guest-kernel.ts";
import { ensureRoot } from "../image/guest-root.ts";
import type { Candidates } from "./choose-sandbox.ts";
import { setUpGVisor } from "./gvisor.ts";
import { ensureHelpers } from "./helpers.ts";
import { knownKvmVerdict, probeKvm } from "./kvm.ts";
import { tunObstacle } from "./rootless.ts";
import { ensurePackages, MICROVM_PACKAGES } from "./system-packages.ts";
import type { Say } from "./toolchain.ts";

/** Makes what all guests need. What only one kind needs is made when that kind is tried. */
export async function guestSetUp(
  settings: Settings,
  say: Say,
  runtimes: Omit<HostAssets, "sandbox">,
): Promise<Candidates> {
  const { agents } = runtimes;
  const rootDrive = await ensureRoot(settings, say, runtimes);
  const helpers = await ensureHelpers(settings, say, runtimes.nodePrefix);

  async function microVm(): Promise<{ image: MicroVmImage; helpers: Helpers }> {
    const obstacle = isRootless ? tunObstacle() : undefined;
    if (obstacle) throw obstacle;
    await ensurePackages(settings, say, MICROVM_PACKAGES);
    const boot = await ensureKernel(settings, say);
    const agentsDrive = await ensureAgentsDrive(settings, agents);
    return { helpers, image: { kernel: join(boot, "vmlinux"), initrd: join(boot, "initrd"), rootDrive, agentsDrive } };
  }

  return {
    microVm,
    canFirecrackerKeepTime: hostStampsClocks,
    async kvm() {
      const known = knownKvmVerdict(settings);
      if (!known.works) return known;
      const { image } = await microVm();
      return probeKvm(settings, say, image);
    },
    gVisor: () => setUpGVisor(settings, say, { helpers, rootDrive, agents }),
  };
}
