import type { Output } from "@fireworks/cli/output.ts";
import type { Settings } from "@fireworks/core";

/** For a command that runs clones itself. Without root it starts over from here, so it must have done nothing yet. */
export async function prepareToRunClones(settings: Settings, output: Output): Promise<void> {
  const { setUpHost } = await import("@fireworks/deploy");
  const { enterUserNamespace } = await import("@fireworks/native");
  const { sandbox } = await setUpHost(settings, output.say);
  if (sandbox.name !== "process") enterUserNamespace();
}
