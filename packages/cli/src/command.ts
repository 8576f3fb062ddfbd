import type { CommandUnknownOpts } from "@commander-js/extra-typings";
import { parseSettings, type Settings } from "@fireworks/core";
import type { Connector } from "./connector.ts";
import type { Output } from "./output.ts";

/** Adds one command. What only its action needs is imported there, so that `fw` starts quickly. */
export type AddCommand = (program: CommandUnknownOpts, output: Output, connector: Connector) => void;

export const currentSettings = (): Settings => parseSettings(process.env);
