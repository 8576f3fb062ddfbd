import type { Command } from "@commander-js/extra-typings";
import type { SettingsChange, SettingsView } from "@fireworks/controller";
import { FwError } from "@fireworks/core";
import type { ApiClient } from "../api-client.ts";
import type { AddCommand } from "../command.ts";
import { repeatable } from "../flag-values.ts";
import { formatTable } from "../format.ts";
import type { Output } from "../output.ts";
import { type FunctionFlags, withFunctionFlags } from "../project/function-flags.ts";

/** These say what is packed or built, so only a deploy takes them. */
const OF_THE_BUILD = [
  "name",
  "handler",
  "runtime",
  "entry",
  "include",
  "build",
  "apt",
  "buildSecret",
  "reinstall",
  "value",
];
const LONGEST_VALUE_SHOWN = 200;

export const configCommand: AddCommand = (program, output, connector) => {
  const bare: Command<[string | undefined]> = program
    .command("config")
    .description("print a function's settings, or change only those given, with no build")
    .argument("<name>");
  const config = withFunctionFlags(bare)
    .optionsGroup("The release:")
    .option("--unset <setting>", "back to its default, such as public or env.NAME; repeatable", repeatable(String))
    .option("--no-promote", "keep the new version beside the live one");
  const ofTheBuild = config.options.filter((option) => OF_THE_BUILD.includes(option.attributeName()));
  for (const option of ofTheBuild) option.hideHelp();

  config.action(async (name = "", { unset = [], promote, ...flags }) => {
    const given = config.options.filter((option) => config.getOptionValueSource(option.attributeName()) === "cli");
    const refused = given.find((option) => ofTheBuild.includes(option));
    if (refused) {
      throw new FwError("BAD_REQUEST", `${refused.long} needs the source, and a build.`, {
        remedy: "Use `fw deploy`.",
      });
    }
    const api = await connector.api();
    if (given.length === 0) return printSettings(api, name, output);
    return changeSettings(api, name, { flags, unset, promote }, output);
  });
};

async function printSettings(api: ApiClient, name: string, output: Output): Promise<void> {
  const { ownPath } = await import("../api-client.ts");
  const { version, settings } = await api.json<SettingsView>({ path: ownPath("settings", name) });
  const rows = Object.entries(settings).map(([setting, value]) => ["", setting, onOneLine(value)]);
  output.result({ name, version, settings }, `${name} ${version}\n${formatTable(rows)}`);
}

function onOneLine(value: string): string {
  const start = value.slice(0, LONGEST_VALUE_SHOWN);
  const shown = /\p{Cc}/u.test(start) ? JSON.stringify(start) : start;
  return start === value ? shown : `${shown}... (--json has all of it)`;
}

interface Change {
  flags: FunctionFlags;
  unset: string[];
  promote: boolean;
}

async function changeSettings(api: ApiClient, name: string, change: Change, output: Output): Promise<void> {
  const { ownPath } = await import("../api-client.ts");
  const { deployResult, howToPromote, stagePrinter } = await import("../deploy-report.ts");
  const { findAction, optionsOf } = await import("../project/deploy.ts");
  const { checkCron, feedsOfCron, setSchedules } = await import("../triggers.ts");
  const { flags, unset, promote } = change;
  const changesSchedule = flags.cron !== undefined || unset.includes("cron");
  if (changesSchedule && !promote) {
    throw new FwError("BAD_REQUEST", "A schedule is no part of a version, so it cannot wait for a promotion.");
  }
  await checkCron(flags.cron);

  const settings: SettingsChange = {
    parameters: flags.param,
    limits: { timeout: flags.timeout, memory: flags.memory, concurrency: flags.concurrency },
    options: optionsOf(flags),
    unset: unset.filter((setting) => setting !== "cron"),
  };
  const before = await findAction(api, name);
  using stages = stagePrinter(output);
  const request = { path: ownPath("settings", name), query: { promote }, body: JSON.stringify(settings) };
  const action = await api.change({ method: "POST", ...request }, stages.onProgress);
  if (changesSchedule) await setSchedules(api, name, feedsOfCron(flags.cron), stages.onProgress);

  const changed = action.version !== before?.version;
  const isLive = promote || !changed;
  const result = { ...deployResult(action, isLive ? api.urlOf(action) : api.urlOfVersion(action)), changed };
  for (const warning of changed ? result.warnings : []) output.say(`warning: ${warning}`);
  const state = isLive ? `${changed ? "is" : "stays"} live` : `is ready at ${result.url}`;
  output.result(result, `${name} ${action.version} ${state}`);
  if (!isLive) output.say(howToPromote(result));
}
