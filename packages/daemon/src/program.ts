/** The `fw` program. It joins the CLI's commands, which only call the API, with those that run or manage a platform. */

import { Command, CommanderError, type CommandUnknownOpts } from "@commander-js/extra-typings";
import type { AddCommand } from "@fireworks/cli/command.ts";
import { activationCommand } from "@fireworks/cli/commands/activation.ts";
import { burstCommand } from "@fireworks/cli/commands/burst.ts";
import { configCommand } from "@fireworks/cli/commands/config.ts";
import { consoleCommand } from "@fireworks/cli/commands/console.ts";
import { deleteCommand } from "@fireworks/cli/commands/delete.ts";
import { deployCommand } from "@fireworks/cli/commands/deploy.ts";
import { initCommand } from "@fireworks/cli/commands/init.ts";
import { inspectCommand } from "@fireworks/cli/commands/inspect.ts";
import { invokeCommand } from "@fireworks/cli/commands/invoke.ts";
import { keyCommand } from "@fireworks/cli/commands/key.ts";
import { listCommand } from "@fireworks/cli/commands/list.ts";
import { activationsCommand, logsCommand } from "@fireworks/cli/commands/logs.ts";
import { namespaceCommand } from "@fireworks/cli/commands/namespace.ts";
import { pipelineCommand } from "@fireworks/cli/commands/pipeline.ts";
import { promoteCommand } from "@fireworks/cli/commands/promote.ts";
import { replayCommand } from "@fireworks/cli/commands/replay.ts";
import { rollbackCommand } from "@fireworks/cli/commands/rollback.ts";
import { secretCommand } from "@fireworks/cli/commands/secret.ts";
import { sequenceCommand } from "@fireworks/cli/commands/sequence.ts";
import { statusCommand } from "@fireworks/cli/commands/status.ts";
import { triggerCommand } from "@fireworks/cli/commands/trigger.ts";
import { upCommand } from "@fireworks/cli/commands/up.ts";
import { versionsCommand } from "@fireworks/cli/commands/versions.ts";
import { joinParameterPairs } from "@fireworks/cli/flag-values.ts";
import { Output } from "@fireworks/cli/output.ts";
import { FwError } from "@fireworks/core";
import packageJson from "../package.json" with { type: "json" };
import { annotateCommand } from "./commands/annotate.ts";
import { exportCommand, importCommand } from "./commands/backup.ts";
import { benchCommand } from "./commands/bench.ts";
import { devCommand } from "./commands/dev.ts";
import { doctorCommand } from "./commands/doctor.ts";
import { downCommand } from "./commands/down.ts";
import { serveCommand } from "./commands/serve.ts";
import { serviceCommand } from "./commands/service.ts";
import { servicesCommand } from "./commands/services.ts";
import { setupCommand } from "./commands/setup.ts";
import { uninstallCommand } from "./commands/uninstall.ts";
import { addExamples } from "./examples.ts";
import { localConnector } from "./local-platform.ts";

const WRONG_USAGE_STATUS = 2;

/** By their headings in the help, in the order that it shows. */
const COMMANDS: Record<string, AddCommand[]> = {
  "Build:": [initCommand, devCommand, deployCommand, secretCommand, sequenceCommand, triggerCommand, annotateCommand],
  "Call:": [invokeCommand, burstCommand, pipelineCommand],
  "Operate:": [
    listCommand,
    inspectCommand,
    logsCommand,
    activationsCommand,
    activationCommand,
    consoleCommand,
    replayCommand,
    configCommand,
    versionsCommand,
    promoteCommand,
    rollbackCommand,
    deleteCommand,
    keyCommand,
    namespaceCommand,
    exportCommand,
    importCommand,
  ],
  "The platform:": [
    upCommand,
    downCommand,
    statusCommand,
    serveCommand,
    serviceCommand,
    servicesCommand,
    setupCommand,
    doctorCommand,
    benchCommand,
    uninstallCommand,
  ],
};

export function createProgram(output: Output): CommandUnknownOpts {
  const connector = localConnector(output.say);
  const program = new Command("fw")
    .description("Serverless functions in sandboxes that start already loaded and already compiled")
    .version(packageJson.version)
    .option("--json", "print one JSON value on stdout")
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError("Add --help to see the usage.")
    .exitOverride();
  for (const [heading, commands] of Object.entries(COMMANDS)) {
    program.commandsGroup(heading);
    for (const addCommand of commands) addCommand(program, output, connector);
  }
  addExamples(program);
  return program;
}

/** Runs one command. Every failure is rendered here, and sets the exit status. */
export async function runCli(given: string[]): Promise<void> {
  const args = joinParameterPairs(given);
  const output = new Output(args.includes("--json"));
  const program = createProgram(output);
  try {
    await program.parseAsync(args, { from: "user" });
  } catch (error) {
    if (error instanceof CommanderError) reportUsage(error, output);
    else output.fail(FwError.from(error));
  }
}

/** Commander has printed its own message. It also throws after --help and --version, which are no failures. */
function reportUsage(error: CommanderError, output: Output): void {
  if (error.exitCode === 0) return;
  output.printIfJson({ error: error.message.replace(/^error: /, ""), reason: "WRONG_USAGE" });
  process.exitCode = WRONG_USAGE_STATUS;
}
