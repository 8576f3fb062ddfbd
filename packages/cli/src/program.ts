import { Command, CommanderError } from "@commander-js/extra-typings";
import { applyLimits, FwError, HIGHEST_LIMITS } from "@fireworks/core";
import packageJson from "../package.json" with { type: "json" };
import { activationCommand } from "./commands/activation.ts";
import { annotateCommand } from "./commands/annotate.ts";
import { exportCommand, importCommand } from "./commands/backup.ts";
import { benchCommand } from "./commands/bench.ts";
import { deleteCommand } from "./commands/delete.ts";
import { deployCommand } from "./commands/deploy.ts";
import { doctorCommand } from "./commands/doctor.ts";
import { downCommand } from "./commands/down.ts";
import { invokeCommand } from "./commands/invoke.ts";
import { listCommand } from "./commands/list.ts";
import { logsCommand } from "./commands/logs.ts";
import { namespaceCommand } from "./commands/namespace.ts";
import { rollbackCommand } from "./commands/rollback.ts";
import { secretCommand } from "./commands/secret.ts";
import { sequenceCommand } from "./commands/sequence.ts";
import { serveCommand } from "./commands/serve.ts";
import { servicesCommand } from "./commands/services.ts";
import { setupCommand } from "./commands/setup.ts";
import { statusCommand } from "./commands/status.ts";
import { triggerCommand } from "./commands/trigger.ts";
import { upCommand } from "./commands/up.ts";
import { versionsCommand } from "./commands/versions.ts";
import { joinParameterPairs } from "./flag-values.ts";
import { Output } from "./output.ts";

const WRONG_USAGE = 2;

const COMMANDS = [
  ...[deployCommand, invokeCommand, listCommand, logsCommand, activationCommand, versionsCommand, rollbackCommand],
  ...[deleteCommand, secretCommand, annotateCommand, sequenceCommand, triggerCommand, namespaceCommand],
  ...[upCommand, downCommand, serveCommand, statusCommand, setupCommand, doctorCommand, benchCommand],
  ...[servicesCommand, exportCommand, importCommand],
];

/** Runs one command. Every failure is rendered here, and sets the exit status. */
export async function runCli(given: string[]): Promise<void> {
  applyLimits(HIGHEST_LIMITS);
  const args = joinParameterPairs(given);
  const output = new Output(args.includes("--json"));
  const program = new Command("fw")
    .description("Serverless functions in microVMs that start already loaded and already compiled")
    .version(packageJson.version)
    .option("--json", "print one JSON value on stdout")
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError("Add --help to see the usage.")
    .exitOverride();
  for (const addCommand of COMMANDS) addCommand(program, output);

  try {
    await program.parseAsync(args, { from: "user" });
  } catch (error) {
    if (!(error instanceof CommanderError)) return output.fail(FwError.from(error));
    if (error.exitCode === 0) return;
    output.printIfJson({ error: error.message.replace(/^error: /, ""), reason: "WRONG_USAGE" });
    process.exitCode = WRONG_USAGE;
  }
}
