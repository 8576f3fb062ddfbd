import { type AddCommand, currentSettings } from "@fireworks/cli/command.ts";
import { formatTable } from "@fireworks/cli/format.ts";

export const doctorCommand: AddCommand = (program, output) =>
  program
    .command("doctor")
    .description("check this host, with a remedy for each fault; exit 1 if a check fails")
    .action(async () => {
      const { diagnose } = await import("@fireworks/deploy");
      const checks = await diagnose(currentSettings());
      const rows = checks.flatMap((check) => [
        [check.status, check.name, check.detail],
        ...(check.status === "ok" ? [] : [["", "", check.remedy]]),
      ]);
      output.result(checks, formatTable(rows));
      if (checks.some(({ status }) => status === "fail")) process.exitCode = 1;
    });
