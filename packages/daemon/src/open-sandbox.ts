import type { ApiAddress } from "@fireworks/core";
import { ensureBuildRoot, ensureLayer, setUpHost } from "@fireworks/deploy";
import { openSandbox } from "@fireworks/sandbox";
import { openTemplates, type Templates } from "@fireworks/snapshotter";
import type { InvokerOptions } from "./contract.ts";

/** Opens the sandbox that the settings ask for, and the templates on it. What they hold is released with `stack`. */
export async function openHostTemplates(
  stack: AsyncDisposableStack,
  { settings, log }: InvokerOptions,
  apiAddress: () => ApiAddress,
): Promise<Templates> {
  const say = (line: string): void => log.info(line);
  const assets = await setUpHost(settings, say);
  const sandbox = stack.use(await openSandbox({ settings, assets, log, apiAddress }));
  return openTemplates({
    settings,
    assets,
    sandbox,
    log,
    ensureBuildRoot: () => ensureBuildRoot(settings, say, assets),
    ensureLayer: (layer) => ensureLayer(settings, say, layer),
  });
}
