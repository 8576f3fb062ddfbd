import type { CommandUnknownOpts } from "@commander-js/extra-typings";
import { parseSettings, type Settings } from "@fireworks/core";
import type { ApiClient } from "./api-client.ts";
import type { Output } from "./output.ts";

/** Adds one command. What only its action needs is imported there, so that `fw` starts quickly. */
export type AddCommand = (program: CommandUnknownOpts, output: Output) => void;

export const currentSettings = (): Settings => parseSettings(process.env);

/** The installation that the environment names. A local one is started if need be. */
export async function currentApi(output: Output): Promise<ApiClient> {
  const { connect } = await import("./connect.ts");
  return connect(currentSettings(), output.say);
}

/** For a command that runs clones itself. Without root it starts over from here, so it must have done nothing yet. */
export async function prepareToRunClones(settings: Settings, output: Output): Promise<void> {
  const { sandbox } = await (await import("@fireworks/deploy")).setUpHost(settings, output.say);
  if (sandbox.name !== "process") (await import("@fireworks/native")).enterUserNamespace();
}
