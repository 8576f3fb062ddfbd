import type { AddCommand } from "../command.ts";
import { formatTable, formatTime } from "../format.ts";

export const listCommand: AddCommand = (program, output, connector) =>
  program
    .command("list")
    .description("list the functions")
    .action(async () => {
      const { listActions } = await import("../api-client.ts");
      const api = await connector.api();
      const functions = (await listActions(api))
        .map(({ path: name, version, exec: { kind }, report, updated, ...action }) => ({
          name,
          version,
          kind,
          style: report?.style,
          snapshot: report?.snapshot,
          updated,
          public: action.public,
          url: api.urlOf(action),
          origin: action.origin,
        }))
        .sort((one, other) => one.name.localeCompare(other.name));
      const rows = functions.map((entry) => [
        entry.name,
        entry.version,
        entry.kind,
        entry.style ?? "-",
        entry.snapshot?.stage ?? "-",
        entry.public ? "public" : "key",
        formatTime(entry.updated),
      ]);
      const table = formatTable([["NAME", "VERSION", "KIND", "STYLE", "SNAPSHOT", "ACCESS", "DEPLOYED"], ...rows]);
      output.result(functions, rows.length > 0 ? table : "No functions yet. `fw deploy FILE` adds one.");
    });
