import { closeSync, existsSync, openSync, readFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { FwError, type MicroVmImage, type Settings } from "@fireworks/core";
import { isRootless, run } from "@fireworks/native";
import { z } from "zod";
import { make, productPath, type Recipe } from "./recipe.ts";
import { tunObstacle } from "./rootless.ts";
import type { Say } from "./toolchain.ts";

const PROBE_MS = 60_000;
const VERDICT_FILE = "verdict.json";

const KvmVerdict = z.object({ works: z.boolean(), reason: z.string() });
export type KvmVerdict = z.infer<typeof KvmVerdict>;

/** Why KVM cannot work here, as far as that shows without starting a guest. */
function kvmObstacle(): string | undefined {
  try {
    closeSync(openSync("/dev/kvm", "r+"));
  } catch (error) {
    return `/dev/kvm does not open (${(error as NodeJS.ErrnoException).code})`;
  }
  if (isRootless && tunObstacle()) return "/dev/net/tun, which a microVM needs too, does not open";
  const hasFlag = /^flags\s*:.* (vmx|svm)\b/m.test(readFileSync("/proc/cpuinfo", "utf8"));
  return hasFlag ? undefined : "the CPU offers neither VT-x nor AMD-V";
}

/** Some hosts have a /dev/kvm on which guests hang, so a guest is booted. The verdict holds until the host reboots. */
export async function probeKvm(settings: Settings, say: Say, image: MicroVmImage): Promise<KvmVerdict> {
  await make(settings, say, {
    ...verdictRecipe(),
    build: async (folder) => writeFile(join(folder, VERDICT_FILE), JSON.stringify(await bootProbe(image))),
  });
  return knownKvmVerdict(settings);
}

/** The verdict as far as it is known without booting a guest. */
export function knownKvmVerdict(settings: Settings): KvmVerdict {
  const obstacle = kvmObstacle();
  if (obstacle) return { works: false, reason: obstacle };
  const file = join(productPath(settings, verdictRecipe()), VERDICT_FILE);
  if (!existsSync(file)) return { works: true, reason: "/dev/kvm opens; `fw up` will try a guest on it" };
  return KvmVerdict.parse(JSON.parse(readFileSync(file, "utf8")));
}

function verdictRecipe(): Omit<Recipe, "build"> {
  const inputs = [readFileSync("/proc/sys/kernel/random/boot_id", "utf8")];
  return { name: "kvm-verdict", announcement: "Checking that KVM can run a guest", sources: [], inputs };
}

async function bootProbe({ kernel, initrd }: MicroVmImage): Promise<KvmVerdict> {
  const machine = ["-M", "microvm", "-accel", "kvm", "-cpu", "host", "-m", "192", "-nodefaults", "-no-user-config"];
  const guest = ["-kernel", kernel, "-initrd", initrd, "-append", "console=ttyS0 quiet reboot=t panic=-1 fw_probe=1"];
  try {
    const console = ["-display", "none", "-serial", "stdio", "-no-reboot"];
    const output = await run("qemu-system-x86_64", [...machine, ...guest, ...console], { timeoutMs: PROBE_MS });
    const works = output.includes("fw-init: probed");
    return { works, reason: works ? "a test guest booted" : "a test guest crashed" };
  } catch (error) {
    return { works: false, reason: `a test guest did not boot: ${FwError.from(error).message}` };
  }
}
