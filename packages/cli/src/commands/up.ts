import { type AddCommand, currentSettings } from "../command.ts";

export const upCommand: AddCommand = (program, output) =>
  program
    .command("up")
    .description("start the local platform in the background, unless it runs")
    .action(async () => {
      const { reachOrStart } = await import("../connect.ts");
      const { printStatus } = await import("../status-report.ts");
      printStatus(output, await reachOrStart(currentSettings(), output.say));
    });
