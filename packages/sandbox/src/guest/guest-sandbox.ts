import { readFileSync } from "node:fs";
import { release } from "node:os";
import { join } from "node:path";
import type { GuestImage, VmmChoice } from "@fireworks/core";
import { type Addon, cacheKey } from "@fireworks/native";
import type { Logger } from "pino";
import { Cgroups } from "./cgroups.ts";
import type { Driver, Vmm } from "./contract.ts";
import { ENCLOSURES_FOLDER, Enclosure, sweepEnclosures } from "./enclosure.ts";
import { FirecrackerDriver } from "./firecracker/driver.ts";
import { KERNEL_ARGUMENTS } from "./kernel-arguments.ts";
import { QemuDriver } from "./qemu/driver.ts";

/** Raise this when a driver changes the machine that it builds, so that older snapshots are rebuilt. */
const MACHINE_REVISION = 4;

export interface VmmOptions {
  choice: VmmChoice;
  image: GuestImage;
  addon: Addon;
  pager: string;
  /** For measuring the VMM alone. */
  withoutCgroups?: boolean | undefined;
  /** The installation's folder for what lasts only while it runs. */
  runFolder: string;
  installationId: string;
  log: Logger;
}

/** Also sweeps up the VMs of an earlier run that crashed. Dispose every VM before the VMM. */
export async function openVmm(options: VmmOptions): Promise<Vmm> {
  const { choice, image, addon, pager, runFolder } = options;
  await using stack = new AsyncDisposableStack();
  const context = { folder: join(runFolder, ENCLOSURES_FOLDER), cgroups: stack.use(openCgroups(options)) };
  await sweepEnclosures(context);
  const driver: Driver =
    choice.name === "firecracker"
      ? await FirecrackerDriver.open({ ...choice, image, pager, runFolder })
      : await QemuDriver.open(image, addon, choice.accel === "emulated");
  const fingerprint = {
    VMM: `${choice.name} (${choice.accel})`,
    "VMM version": driver.version,
    CPU: describeCpu(),
    "guest image": image.id,
    machine: cacheKey(MACHINE_REVISION, KERNEL_ARGUMENTS),
    ...(choice.accel === "kvm" && { "host kernel": release() }),
  };
  const undo = stack.move();
  return {
    choice,
    fingerprint,
    overheadMb: driver.overheadMb,
    hasUserfault: choice.name === "firecracker",
    faultsInHugePages: choice.name === "qemu",
    async create(launch) {
      await using pending = new AsyncDisposableStack();
      const enclosure = pending.use(new Enclosure(context, launch));
      await enclosure.addScratchDrive();
      const vm = await driver.create(enclosure, launch);
      pending.move();
      return vm;
    },
    [Symbol.asyncDispose]: () => undo.disposeAsync(),
  };
}

function openCgroups({ installationId, withoutCgroups, log }: VmmOptions): Cgroups | undefined {
  if (withoutCgroups) return undefined;
  try {
    return new Cgroups(installationId);
  } catch (error) {
    log.warn(`VMMs run without memory and CPU limits, because control groups are not usable: ${error}`);
    return undefined;
  }
}

function describeCpu(): string {
  const info = readFileSync("/proc/cpuinfo", "utf8");
  const field = (name: string): string => new RegExp(`^${name}\\s*: (.*)$`, "m").exec(info)?.[1] ?? "";
  return `${field("model name")} (${cacheKey(["cpu family", "model", "stepping", "flags"].map(field))})`;
}
