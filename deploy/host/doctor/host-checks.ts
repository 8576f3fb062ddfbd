import { statfsSync } from "node:fs";
import { FwError, GIB, type Settings } from "@fireworks/core";
import { isRootless, run } from "@fireworks/native";
import { cgroupVersion, gVisorVersion, isCgroupWritable } from "@fireworks/sandbox";
import { findFirecracker, jailObstacle } from "../find-firecracker.ts";
import { findRunsc, GVISOR_NEEDS, gVisorObstacle, hasRunGuest } from "../gvisor.ts";
import { knownKvmVerdict } from "../kvm.ts";
import { nearestExisting } from "../mounts.ts";
import { expectsMicroVms, packagesFor } from "../needed-packages.ts";
import { rootlessObstacle } from "../rootless.ts";
import { findProgram, missingPackages } from "../system-packages.ts";
import { type Finding, fail, ok, warn } from "./check.ts";

const QEMU = "qemu-system-x86_64";
const KVM_REMEDY =
  "Turn on VT-x or AMD-V in the firmware (in a VM, nested virtualisation), and run: modprobe kvm_intel (or kvm_amd)";
/** A first set-up takes about 3 GB, and each function's snapshot 0.1 to 0.4 GB. */
const FREE_GB = { needed: 1, comfortable: 5 };

export async function checkRoot(settings: Settings): Promise<Finding> {
  if (!isRootless) return ok("running as root");
  const obstacle = await rootlessObstacle(settings);
  return obstacle ? fail(obstacle.message, obstacle.remedy) : ok("not needed: user namespaces are open");
}

export function checkPackages(settings: Settings): Finding {
  const missing = missingPackages(packagesFor(settings)).join(" ");
  if (!missing) return ok("all installed");
  const detail = `missing: ${missing}`;
  if (!findProgram("apt-get")) return fail(detail, "Install this system's equivalents of those Debian packages.");
  if (isRootless) return fail(detail, `Run: sudo apt-get install ${missing}`);
  return warn(detail, `\`fw up\` installs them, or run: sudo apt-get install ${missing}`);
}

export function checkKvm(settings: Settings): Finding {
  const { works, reason } = knownKvmVerdict(settings);
  if (works) return ok(reason);
  if (settings.vmm === "firecracker") return fail(`${reason}, and Firecracker needs KVM`, KVM_REMEDY);
  if (settings.vmm === "qemu") {
    return warn(`${reason}, so guests are emulated: slower, and no security boundary`, KVM_REMEDY);
  }
  return ok(`not used: ${reason}`);
}

export async function checkVmm(settings: Settings): Promise<Finding> {
  if (settings.vmm === "process") return warn("the process sandbox, which isolates nothing", "Unset FW_VMM.");
  if (!expectsMicroVms(settings)) return checkGVisor(settings);
  if (settings.vmm !== "qemu") return checkFirecracker(settings);
  if (!findProgram(QEMU)) return warn("QEMU is not installed", "`fw up` installs it.");
  return ok((await run(QEMU, ["--version"])).split("\n")[0] ?? "QEMU");
}

async function checkGVisor(settings: Settings): Promise<Finding> {
  try {
    const obstacle = gVisorObstacle();
    if (obstacle) throw obstacle;
    const runsc = findRunsc(settings);
    if (!runsc) return warn("gVisor is not installed", "`fw up` fetches it, or FW_RUNSC names your own.");
    const found = `gVisor (${await gVisorVersion(runsc)}) at ${runsc}`;
    if (hasRunGuest(settings, runsc)) return ok(`${found}; a test guest booted`);
    return warn(`${found} has run no guest since this host started`, `\`fw setup\` tries one. ${GVISOR_NEEDS}`);
  } catch (thrown) {
    const { message, remedy } = FwError.from(thrown);
    const isDemanded = settings.vmm === "gvisor" || settings.runsc !== undefined;
    return isDemanded ? fail(message, remedy) : warn(`${message} Emulated QEMU runs in its place.`, remedy);
  }
}

async function checkFirecracker(settings: Settings): Promise<Finding> {
  try {
    const obstacle = jailObstacle(settings);
    if (obstacle) throw obstacle;
    const found = await findFirecracker(settings);
    if (found) return ok(`Firecracker ${found.version} at ${found.binary}, with its jailer`);
    return warn("Firecracker is not installed", "`fw up` downloads it, or FW_FIRECRACKER names your own.");
  } catch (thrown) {
    const { message, remedy } = FwError.from(thrown);
    const isDemanded = settings.vmm === "firecracker" || settings.firecracker !== undefined;
    return isDemanded ? fail(message, remedy) : warn(`${message} QEMU runs in its place.`, remedy);
  }
}

export function checkCgroups(): Finding {
  const version = cgroupVersion();
  if (!version || !isCgroupWritable()) {
    const fault = version ? "/sys/fs/cgroup cannot be written" : "the memory and cpu controllers are not mounted";
    return warn(
      `${fault}, so sandboxes get no share of CPU, and a coarser limit on memory`,
      "Mount cgroup2, writable, on /sys/fs/cgroup, and run as root.",
    );
  }
  return ok(`version ${version}, with the memory and cpu controllers`);
}

export function checkDisk({ home, cache }: Settings): Finding {
  const inHome = { path: home, setting: "FW_HOME", freeGb: freeGbAt(home) };
  const inCache = { path: cache, setting: "FW_CACHE", freeGb: freeGbAt(cache) };
  const { path, setting, freeGb } = inHome.freeGb <= inCache.freeGb ? inHome : inCache;
  const detail = `${freeGb.toFixed(1)} GB free for ${path}`;
  if (freeGb >= FREE_GB.comfortable) return ok(detail);
  const remedy = `Free ${FREE_GB.comfortable} GB, or point ${setting} at a larger disk.`;
  return freeGb < FREE_GB.needed ? fail(detail, remedy) : warn(detail, remedy);
}

function freeGbAt(path: string): number {
  const { bavail, bsize } = statfsSync(nearestExisting(path));
  return (bavail * bsize) / GIB;
}
