import type { VersionView } from "@fireworks/controller";
import type { AddCommand } from "../command.ts";
import { formatTable, formatTime } from "../format.ts";

export const versionsCommand: AddCommand = (program, output, connector) =>
  program
    .command("versions")
    .description("list the versions that a function can roll back to")
    .argument("<name>")
    .action(async (name) => {
      const { ownPath } = await import("../api-client.ts");
      const api = await connector.api();
      const versions = await api.json<VersionView[]>({ path: ownPath("versions", name) });
      const rows = versions.map(({ version, created, live }) => [version, formatTime(created), live ? "live" : ""]);
      output.result(versions, formatTable([["VERSION", "DEPLOYED"], ...rows]));
    });
