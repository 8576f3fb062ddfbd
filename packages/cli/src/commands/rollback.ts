import type { AddCommand } from "../command.ts";

export const rollbackCommand: AddCommand = (program, output, connector) =>
  program
    .command("rollback")
    .description("make an earlier version live again")
    .argument("<name>")
    .argument("[version]", "default: end a share, or else go to the one that the live version replaced")
    .action(async (name, to) => {
      const { ownPath } = await import("../api-client.ts");
      const { deployResult, stagePrinter } = await import("../deploy-report.ts");
      const api = await connector.api();
      using stages = stagePrinter(output);
      const request = { method: "POST", path: ownPath("versions", name, "rollback"), query: { to } } as const;
      const action = await api.change(request, stages.onProgress);
      output.result(deployResult(action, api.urlOf(action)), `${name} ${action.version} is live`);
    });
