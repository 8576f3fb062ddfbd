import { Command, CommanderError, type CommandUnknownOpts } from "@commander-js/extra-typings";
import { applyLimits, FwError, HIGHEST_LIMITS } from "@fireworks/core";
import packageJson from "../package.json" with { type: "json" };
import { activationCommand } from "./commands/activation.ts";
import { annotateCommand } from "./commands/annotate.ts";
import { exportCommand, importCommand } from "./commands/backup.ts";
import { benchCommand } from "./commands/bench.ts";
import { burstCommand } from "./commands/burst.ts";
import { consoleCommand } from "./commands/console.ts";
import { deleteCommand } from "./commands/delete.ts";
import { deployCommand } from "./commands/deploy.ts";
import { devCommand } from "./commands/dev.ts";
import { doctorCommand } from "./commands/doctor.ts";
import { downCommand } from "./commands/down.ts";
import { initCommand } from "./commands/init.ts";
import { inspectCommand } from "./commands/inspect.ts";
import { invokeCommand } from "./commands/invoke.ts";
import { listCommand } from "./commands/list.ts";
import { activationsCommand, logsCommand } from "./commands/logs.ts";
import { namespaceCommand } from "./commands/namespace.ts";
import { pipelineCommand } from "./commands/pipeline.ts";
import { rollbackCommand } from "./commands/rollback.ts";
import { secretCommand } from "./commands/secret.ts";
import { sequenceCommand } from "./commands/sequence.ts";
import { serveCommand } from "./commands/serve.ts";
import { serviceCommand } from "./commands/service.ts";
import { servicesCommand } from "./commands/services.ts";
import { setupCommand } from "./commands/setup.ts";
import { statusCommand } from "./commands/status.ts";
import { triggerCommand } from "./commands/trigger.ts";
import { uninstallCommand } from "./commands/uninstall.ts";
import { upCommand } from "./commands/up.ts";
import { versionsCommand } from "./commands/versions.ts";
import { addExamples } from "./examples.ts";
import { joinParameterPairs } from "./flag-values.ts";
import { Output } from "./output.ts";

const WRONG_USAGE = 2;

const COMMANDS = {
  "Build:": [initCommand, devCommand, deployCommand, secretCommand, sequenceCommand, triggerCommand, annotateCommand],
  "Call:": [invokeCommand, burstCommand, pipelineCommand],
  "Operate:": [
    ...[listCommand, inspectCommand, logsCommand, activationsCommand, activationCommand, consoleCommand],
    ...[versionsCommand, rollbackCommand, deleteCommand, namespaceCommand, exportCommand, importCommand],
  ],
  "The platform:": [
    ...[upCommand, downCommand, statusCommand, serveCommand, serviceCommand, servicesCommand],
    ...[setupCommand, doctorCommand, benchCommand, uninstallCommand],
  ],
};

export function createProgram(output: Output): CommandUnknownOpts {
  applyLimits(HIGHEST_LIMITS);
  const program = new Command("fw")
    .description("Serverless functions in sandboxes that start already loaded and already compiled")
    .version(packageJson.version)
    .option("--json", "print one JSON value on stdout")
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError("Add --help to see the usage.")
    .exitOverride();
  for (const [heading, commands] of Object.entries(COMMANDS)) {
    program.commandsGroup(heading);
    for (const addCommand of commands) addCommand(program, output);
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
    if (!(error instanceof CommanderError)) return output.fail(FwError.from(error));
    if (error.exitCode === 0) return;
    output.printIfJson({ error: error.message.replace(/^error: /, ""), reason: "WRONG_USAGE" });
    process.exitCode = WRONG_USAGE;
  }
}
