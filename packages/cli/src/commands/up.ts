import { type AddCommand, currentSettings } from "../command.ts";

export const upCommand: AddCommand = (program, output, connector) =>
  program
    .command("up")
    .description("start the local platform in the background, unless it runs")
    .action(async () => {
      const { printStatus } = await import("../status-report.ts");
      printStatus(output, await connector.reachOrStart(currentSettings()));
    });
