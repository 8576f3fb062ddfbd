import type { Output } from "@fireworks/cli/output.ts";
import type { Settings } from "@fireworks/core";

/**
 * Sets the host up for a command that runs clones itself. Without root, the process is then replaced by the same
 * command in a user namespace, so call this before doing anything that must not happen twice.
 */
export async function prepareToRunClones(settings: Settings, output: Output): Promise<void> {
  const { setUpHost } = await import("@fireworks/deploy");
  const { enterUserNamespace } = await import("@fireworks/native");
  const { sandbox } = await setUpHost(settings, output.say);
  if (sandbox.name !== "process") enterUserNamespace();
}
