import { realpathSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import type { HostAssets, Layer, Settings } from "@fireworks/core";
import { openVmm, type Vmm, type VmmOptions } from "@fireworks/microvm";
import { type Addon, cacheKey, loadAddon } from "@fireworks/native";
import { Network, type NetworkOptions } from "@fireworks/network";
import type { Logger } from "pino";

export interface HostOptions extends Pick<NetworkOptions, "apiAddress">, Pick<VmmOptions, "withoutCgroups"> {
  settings: Settings;
  assets: HostAssets;
  /** Makes the image with compilers, on first need, and returns its path. */
  ensureBuildRoot(): Promise<string>;
  /** Likewise for a layer's folder. */
  ensureLayer(layer: Layer): Promise<string>;
  log: Logger;
}

/** All that it takes to run guests. Dispose every guest first. */
export interface MicroVmHost extends HostOptions, AsyncDisposable {
  addon: Addon;
  vmm: Vmm;
  network: Network;
  log: Logger;
}

export async function openMicroVmHost(options: HostOptions): Promise<MicroVmHost> {
  const { settings, assets, apiAddress, withoutCgroups, log } = options;
  if (!assets.microvm) throw new Error("Set-up was run for the process sandbox.");
  const { vmm: choice, image, pager } = assets.microvm;
  const addon = loadAddon(assets.microvm.addon);
  await mkdir(settings.home, { recursive: true, mode: 0o700 });
  const installationId = cacheKey(realpathSync(settings.home)).slice(0, 8);

  await using stack = new AsyncDisposableStack();
  const runFolder = join(settings.home, "run");
  const vmm = stack.use(await openVmm({ choice, image, addon, pager, runFolder, installationId, withoutCgroups, log }));
  const network = stack.use(await Network.open({ addon, installationId, egress: settings.egress, apiAddress, log }));
  const undo = stack.move();
  return { ...options, addon, vmm, network, [Symbol.asyncDispose]: () => undo.disposeAsync() };
}
