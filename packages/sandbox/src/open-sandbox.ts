import type { GuestAssets } from "@fireworks/core";
import { FirecrackerDriver } from "./firecracker/driver.ts";
import type { Driver, DriverContext } from "./guest/driver.ts";
import { openGuestSandbox } from "./guest/guest-sandbox.ts";
import { GVisorDriver } from "./gvisor/driver.ts";
import type { Sandbox } from "./machine.ts";
import type { SandboxOptions } from "./options.ts";
import { openProcessSandbox } from "./process/process-sandbox.ts";
import { QemuDriver } from "./qemu/driver.ts";

/** Opens the sandbox that set-up chose. It also sweeps up the machines of an earlier run that crashed. */
export async function openSandbox(options: SandboxOptions): Promise<Sandbox> {
  const chosen = options.assets.sandbox;
  if (chosen.name === "process") return openProcessSandbox(options);
  return openGuestSandbox(options, chosen, (context) => openDriver(chosen, context));
}

function openDriver(assets: GuestAssets, context: DriverContext): Promise<Driver> {
  switch (assets.name) {
    case "firecracker":
      return FirecrackerDriver.open(assets, context);
    case "qemu":
      return QemuDriver.open(assets, context);
    case "gvisor":
      return GVisorDriver.open(assets);
  }
}
