import type { AddCommand } from "../command.ts";
import { formatTable } from "../format.ts";

export const doctorCommand: AddCommand = (program, output) =>
  program
    .command("doctor")
    .description("check this host, with a remedy for each fault; exit 1 if a check fails")
    .action(async () => {
      const { diagnose } = await import("@fireworks/deploy");
      const checks = await diagnose();
      const rows = checks.flatMap(({ status, name, detail, remedy }) => [
        [status, name, detail],
        ...(remedy && status !== "ok" ? [["", "", remedy]] : []),
      ]);
      output.result(checks, formatTable(rows));
      if (checks.some(({ status }) => status === "fail")) process.exitCode = 1;
    });
