import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { FwError, type Settings } from "@fireworks/core";
import { loadAddon, lock, removeTree, temporaryFolder } from "@fireworks/native";
import type { Firecracker } from "../host/find-firecracker.ts";
import { ensureRunsc } from "../host/gvisor.ts";
import { ensureHelpers } from "../host/helpers.ts";
import { productsInUse } from "../host/recipe.ts";
import { setUpHost } from "../host/set-up.ts";
import { CHECKOUT, type Say } from "../host/toolchain.ts";
import { ensureLabHost, LAB_PROGRAMS, type LabHost, packLabDisk } from "./lab-disk.ts";

const MEMORY_MB = 4096;
const LIFE_MS = 2 * 3600_000;

/**
 * Runs a command in the checkout, on an emulated host whose /dev/kvm works, and returns its exit status.
 * That host has no network, and all that it writes is thrown away.
 */
export async function runInLab(
  settings: Settings,
  say: Say,
  firecracker: Firecracker,
  command: string[],
): Promise<number> {
  const { nodePrefix, pythonPrefix } = await setUpHost({ ...settings, vmm: "qemu" }, say);
  const { addon } = await ensureHelpers(settings, say, nodePrefix);
  // With this, the lab can also try gVisor on control groups of version 2.
  await ensureRunsc(settings, say);
  const cached = [nodePrefix, pythonPrefix, ...productsInUse()];
  const host = await ensureLabHost(settings, say);

  await using stack = new AsyncDisposableStack();
  stack.use(await lock(join(settings.cache, "lab.lock"), LIFE_MS));
  // A lab that was killed leaves its disk.
  await removeTree(join(settings.cache, "lab"));
  const scratch = await temporaryFolder(stack, join(settings.cache, "lab"));
  say("Packing the lab's disk");
  const variables = [`PATH=${LAB_PROGRAMS}:/usr/bin`, "HOME=/root", `FW_CACHE=${settings.cache}`, "FW_EGRESS=off"];
  // The lab's console is a terminal even when this output is not.
  if (!process.stdout.isTTY) variables.push("CI=true", "NO_COLOR=1", "TERM=dumb");
  const launcher = ["env", "-C", CHECKOUT, join(CHECKOUT, "deploy/run.sh")];
  const disk = await packLabDisk(scratch, {
    host,
    firecracker,
    cached,
    command: [...variables, ...launcher, ...command],
  });

  say("Booting the lab (emulated)");
  const args = qemuArguments(host, disk, loadAddon(addon).measureTscKhz());
  const options = { cwd: scratch, stdio: "inherit", timeout: LIFE_MS } as const;
  const qemu = spawn("setpriv", ["--pdeathsig=KILL", "qemu-system-x86_64", ...args], options);
  stack.defer(() => void qemu.kill("SIGKILL"));
  await once(qemu, "exit");
  // The lab writes the status to its second serial port. If QEMU never started there is no file, which is reported too.
  const written = await readFile(join(scratch, "status"), "utf8").catch(() => "");
  const status = Number.parseInt(written, 10);
  if (Number.isNaN(status)) {
    throw new FwError("VMM_EXITED", "The lab stopped before its command ended.", {
      remedy: "Its console, above, says why.",
    });
  }
  return status;
}

function qemuArguments(host: LabHost, disk: string, tscKhz: number): string[] {
  // On a busy host the kernel cannot calibrate its clock against emulated timers.
  const clock = `tsc_early_khz=${tscKhz} tsc=reliable no_timer_check`;
  return [
    ["-M", "q35"],
    ["-accel", "tcg"],
    ["-cpu", "EPYC,+svm,+npt,check=off"],
    ["-m", String(MEMORY_MB)],
    // With more, QEMU before 8.1 can run stale code after the kernel patches itself, as KVM does for each new VM.
    ["-smp", "1"],
    ["-nodefaults"],
    ["-no-user-config"],
    ["-display", "none"],
    ["-no-reboot"],
    ["-nic", "none"],
    ["-serial", "stdio"],
    ["-serial", "file:status"],
    ["-drive", `file=${disk.replaceAll(",", ",,")},format=raw,if=virtio,cache=unsafe`],
    ["-kernel", host.kernel],
    ["-initrd", host.initrd],
    ["-append", `console=ttyS0 loglevel=2 panic=-1 mitigations=off ${clock}`],
  ].flat();
}
