import type { AddCommand } from "../command.ts";
import { percentage } from "../flag-values.ts";

export const promoteCommand: AddCommand = (program, output, connector) =>
  program
    .command("promote")
    .description("give a version a share of the function's calls, or all")
    .argument("<name>")
    .argument("<version>")
    .option("--weight <percent>", "0 ends its share, and 100 makes it live", percentage, 100)
    .action(async (name, version, { weight }) => {
      const { ownPath } = await import("../api-client.ts");
      const { deployResult, stagePrinter } = await import("../deploy-report.ts");
      const api = await connector.api();
      using stages = stagePrinter(output);
      const path = ownPath("versions", name, "promote");
      const action = await api.change({ method: "POST", path, query: { version, weight } }, stages.onProgress);
      const state = weight === 100 ? "is live" : `takes ${weight}% of the calls`;
      output.result({ ...deployResult(action, api.urlOf(action)), weight }, `${name} ${version} ${state}`);
    });
