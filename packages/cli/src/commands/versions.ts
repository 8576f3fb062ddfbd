import type { VersionView } from "@fireworks/controller";
import type { AddCommand } from "../command.ts";
import { formatTable, formatTime } from "../format.ts";

export const versionsCommand: AddCommand = (program, output, connector) =>
  program
    .command("versions")
    .description("list the versions that are kept, with their shares of the calls")
    .argument("<name>")
    .action(async (name) => {
      const { ownPath } = await import("../api-client.ts");
      const api = await connector.api();
      const versions = await api.json<VersionView[]>({ path: ownPath("versions", name) });
      const rows = versions.map(({ version, created, deployedBy = "-", weight, live }) => [
        version,
        formatTime(created),
        deployedBy,
        weight > 0 ? `${weight}%` : "-",
        live ? "live" : "",
      ]);
      output.result(versions, formatTable([["VERSION", "DEPLOYED", "BY KEY", "CALLS"], ...rows]));
    });
