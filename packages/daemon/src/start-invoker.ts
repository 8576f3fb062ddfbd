import { Builder } from "@fireworks/builder";
import type { Controller } from "@fireworks/controller";
import type { ApiAddress, Layer } from "@fireworks/core";
import { ensureBuildRoot, ensureLayer, ensureUv, setUpHost } from "@fireworks/deploy";
import { type Invoker, type InvokerOptions, startInvoker } from "@fireworks/invoker";
import { openSandbox } from "@fireworks/sandbox";
import { Bases, openTemplates } from "@fireworks/snapshotter";

const NO_API_YET = { host: "127.0.0.1", port: 0 };

/**
 * Sets the host up, and starts an invoker on its sandbox. All of it is released with `stack`.
 * Guests reach the API of this process's `own` controller if it has one, and otherwise that of the one that last sent work.
 */
export async function startHostInvoker(
  stack: AsyncDisposableStack,
  options: Pick<InvokerOptions, "id" | "settings" | "bus" | "store" | "log">,
  own: Pick<Controller, "address" | "switchboard"> | undefined,
): Promise<Invoker> {
  const { settings, store, log } = options;
  const say = (line: string): void => log.info(line);
  let lastSender: ApiAddress = NO_API_YET;
  const onWorkFrom = (sender: ApiAddress): void => {
    lastSender = sender;
  };

  const assets = await setUpHost(settings, say);
  const sandbox = stack.use(await openSandbox({ settings, assets, log, apiAddress: () => own?.address ?? lastSender }));
  const templates = await openTemplates({ settings, assets, sandbox, log });
  const { guests } = sandbox;
  const bases = guests && new Bases({ settings, assets, sandbox, guests, log });
  const builder = await Builder.open({
    settings,
    assets,
    sandbox,
    store,
    bases,
    ensureUv: () => ensureUv(settings, say),
    ensureBuildRoot: () => ensureBuildRoot(settings, say, assets),
    ensureLayer: (layer: Layer) => ensureLayer(settings, say, layer),
  });
  return stack.use(await startInvoker({ ...options, builder, templates, onWorkFrom, switchboard: own?.switchboard }));
}
