import type { ApiAddress, Layer } from "@fireworks/core";
import { ensureBuildRoot, ensureLayer, setUpHost } from "@fireworks/deploy";
import { BootSandbox, MicroVmSandbox, openMicroVmHost, ProcessSandbox, type Sandbox } from "@fireworks/snapshotter";
import type { InvokerOptions } from "./contract.ts";

/** Opens the sandbox that the settings ask for. What it holds is released with `stack`. */
export async function openSandbox(
  stack: AsyncDisposableStack,
  { settings, log }: InvokerOptions,
  apiAddress: () => ApiAddress,
): Promise<Sandbox> {
  const say = (line: string): void => log.info(line);
  const assets = await setUpHost(settings, say);
  const options = {
    settings,
    assets,
    log,
    apiAddress,
    ensureBuildRoot: () => ensureBuildRoot(settings, say, assets),
    ensureLayer: (layer: Layer) => ensureLayer(settings, say, layer),
  };
  if (!assets.microvm) return ProcessSandbox.open(options);
  return (settings.snapshots === "on" ? MicroVmSandbox : BootSandbox).open(stack.use(await openMicroVmHost(options)));
}
