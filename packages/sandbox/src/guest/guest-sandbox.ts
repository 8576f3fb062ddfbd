import { readFileSync, realpathSync, statSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { release } from "node:os";
import { join } from "node:path";
import { GUEST_NETWORK, type GuestAssets } from "@fireworks/core";
import { cacheKey, loadAddon } from "@fireworks/native";
import { Network } from "@fireworks/network";
import { hostStampsClocks } from "../firecracker/clock-stamp.ts";
import type { Sandbox } from "../machine.ts";
import type { SandboxOptions } from "../options.ts";
import { Cgroups } from "./cgroups.ts";
import type { Driver, DriverContext } from "./driver.ts";
import { ENCLOSURES_FOLDER, sweepEnclosures } from "./enclosure.ts";
import { Guest } from "./guest.ts";
import { Standbys } from "./standbys.ts";

/** Raise this when a driver changes the machine that it builds, so that older snapshots are rebuilt. */
const MACHINE_REVISION = 5;

/** Puts a driver together with what all guests need: a network, control groups and a folder for each. */
export async function openGuestSandbox(
  options: SandboxOptions,
  { name, accel, helpers }: GuestAssets,
  openDriver: (context: DriverContext) => Promise<Driver>,
): Promise<Sandbox> {
  const { settings, assets, apiAddress, log } = options;
  await mkdir(settings.home, { recursive: true, mode: 0o700 });
  const installationId = cacheKey(realpathSync(settings.home)).slice(0, 8);
  const runFolder = join(settings.home, "run");
  const addon = loadAddon(helpers.addon);

  await using stack = new AsyncDisposableStack();
  const cgroups = stack.use(openCgroups(installationId, options));
  const enclosures = { folder: join(runFolder, ENCLOSURES_FOLDER), cgroups };
  await sweepEnclosures(enclosures);
  const driver = await openDriver({ addon, runFolder });
  if (name === "firecracker" && !hostStampsClocks()) {
    log.warn(
      "Clones' monotonic clocks will not count the time spent as a snapshot. On Firecracker that needs a host with " +
        "Linux 5.16 or later whose clock source is the TSC.",
    );
  }
  const { linkKind } = driver;
  const { egress } = settings;
  const network = stack.use(await Network.open({ addon, linkKind, installationId, egress, apiAddress, log }));
  const prepare = driver.prepare?.bind(driver);
  const standbys = stack.use(prepare && new Standbys({ prepare, network, enclosures, log }));

  const fingerprint = {
    VMM: `${name} (${accel})`,
    "VMM version": driver.version,
    CPU: describeCpu(),
    // The files' times count, since an image that is built again from the same recipe may hold newer packages.
    "guest image": cacheKey(driver.imageFiles.map((path) => [path, statSync(path).mtimeMs])),
    machine: cacheKey(MACHINE_REVISION, driver.shape),
    ...(accel === "kvm" && { "host kernel": release() }),
  };
  const host = { driver, enclosures, network, standbys, assets, limits: settings.limits };
  const undo = stack.move();
  return {
    name,
    accel,
    // QEMU does not count a flaw in its emulation as a flaw in security.
    isBoundary: accel !== "emulated",
    overheadMb: driver.overheadMb,
    guests: {
      fingerprint,
      paging: driver.paging,
      network,
      addon,
      restore: (checkpoint, plan) => Guest.start(host, plan, checkpoint),
    },
    apiHost: () => `http://${GUEST_NETWORK.servicesAddress}`,
    packCode: driver.packCode,
    launch: (plan) => Guest.start(host, plan),
    [Symbol.asyncDispose]: () => undo.disposeAsync(),
  };
}

function openCgroups(installationId: string, { settings, withoutCgroups, log }: SandboxOptions): Cgroups | undefined {
  if (withoutCgroups) return undefined;
  try {
    return new Cgroups(installationId, settings.cgroups === "delegated");
  } catch (error) {
    log.warn(`Guests have only the limits that need no control groups, since those are not usable: ${error}`);
    return undefined;
  }
}

function describeCpu(): string {
  const info = readFileSync("/proc/cpuinfo", "utf8");
  const field = (name: string): string => new RegExp(`^${name}\\s*: (.*)$`, "m").exec(info)?.[1] ?? "";
  return `${field("model name")} (${cacheKey(["cpu family", "model", "stepping", "flags"].map(field))})`;
}
