import { type Command, Option } from "@commander-js/extra-typings";
import { ageInMs } from "./flag-values.ts";

/** The flags that choose calls, for every command that does. */
export const withCallFilters = (command: Command<[string | undefined]>) =>
  command
    .option("--since <age>", "only the last 30s, 5m, 2h or 1d", ageInMs)
    .addOption(new Option("--status <status>", "only calls that ended so").choices(["success", "error"] as const))
    .option("--at-version <version>", "only calls of this version")
    .option("--grep <text>", "only calls with this in their logs, result or path, in any letter case");
