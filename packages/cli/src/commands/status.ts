import { type AddCommand, currentSettings } from "../command.ts";

export const statusCommand: AddCommand = (program, output, connector) =>
  program
    .command("status")
    .description("describe the platform; exit 1 if it is not running")
    .action(async () => {
      const { printStatus } = await import("../status-report.ts");
      const settings = currentSettings();
      const connection = await connector.reach(settings);
      if (connection) return printStatus(output, connection);
      const { home } = settings;
      output.result({ running: false, home }, `Fireworks is not running in ${home}. \`fw up\` starts it.`);
      process.exitCode = 1;
    });
