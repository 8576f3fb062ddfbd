import { type AddCommand, currentSettings } from "../command.ts";
import type { Connector } from "../connector.ts";
import { formatBytes, formatTable, shellWord } from "../format.ts";
import type { Output } from "../output.ts";
import type { FunctionPlan } from "../project/deploy.ts";
import { withFunctionFlags } from "../project/function-flags.ts";
import type { Project } from "../project/project.ts";

export const deployCommand: AddCommand = (program, output, connector) =>
  withFunctionFlags(
    program
      .command("deploy")
      .description("snapshot a function and make it live; starts the local platform if need be")
      .argument("[path]", "a file, a folder, a zip or a template; default: what has changed in ./fireworks.json"),
  )
    .optionsGroup("The release:")
    .option("--no-promote", "keep the new version beside the live one, at /fn/NAME@VERSION")
    .action(async (path, { promote, ...flags }, command) => {
      const { projectFileFor, projectReader } = await import("../project/project-file.ts");
      const file = projectFileFor(path);
      if (!file) return deployOne({ path: path ?? "", flags }, promote, output, connector);
      const read = await projectReader(file, command, flags, ["promote"]);
      return deployAll(read(), promote, output, connector);
    });

async function deployOne(plan: FunctionPlan, promote: boolean, output: Output, connector: Connector): Promise<void> {
  const { deployFunction, pack } = await import("../project/deploy.ts");
  const { curlLine, formatDeploy, howToPromote, stagePrinter } = await import("../deploy-report.ts");
  const packed = await pack(plan);
  const { name, source, action } = packed;
  const api = await connector.api();
  output.say(`Deploying ${name} (${source.runtime}, ${formatBytes(source.code.length)})`);
  for (const note of source.notes) output.say(`  ${note}`);
  using stages = stagePrinter(output);
  const result = await deployFunction(api, packed, { unlessSame: false, promote, onProgress: stages.onProgress });

  for (const warning of result.warnings) output.say(`warning: ${warning}`);
  // A remote deploy often runs in CI, whose log must not get the key.
  const authorization = currentSettings().remoteUrl
    ? '"Authorization: Bearer $FW_KEY"'
    : shellWord(`Authorization: Bearer ${api.key}`);
  const curl = curlLine({ ...result, public: result.public && promote }, authorization, action.options?.warmup?.[0]);
  output.result(result, formatDeploy(result, promote, curl));
  if (!promote) output.say(howToPromote(result, plan.flags.cron));
}

async function deployAll(
  { functions, sequences, notes = [] }: Project,
  promote: boolean,
  output: Output,
  connector: Connector,
): Promise<void> {
  const { pack } = await import("../project/deploy.ts");
  const { addressesOf, deployProject, formerFunctions } = await import("../project/deploy-project.ts");
  const { stagePrinter } = await import("../deploy-report.ts");
  for (const note of notes) output.say(note);
  const packed = await Promise.all(functions.map(pack));
  const api = await connector.api();
  using stages = stagePrinter(output);
  const deployed = await deployProject(api, packed, sequences, stages.onProgress, promote);
  for (const { name, changed, warnings = [] } of deployed) {
    for (const warning of changed ? warnings : []) output.say(`warning: ${name}: ${warning}`);
  }
  for (const name of await formerFunctions(api, packed)) {
    output.say(
      `warning: ${name} is no longer in the template, but is still live. \`fw delete ${shellWord(name)}\` removes it.`,
    );
  }
  if (!promote)
    output.say("Nothing live has changed, nor has any sequence or schedule. `fw promote` makes a version live.");
  const rows = deployed.map((entry, index) => [
    entry.name,
    entry.version,
    entry.changed ? "deployed" : "unchanged",
    promote ? addressesOf(entry, packed[index]) : entry.url,
  ]);
  output.result(deployed, formatTable(rows));
}
