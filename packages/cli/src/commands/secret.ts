import type { AddCommand } from "../command.ts";
import { variableName } from "../flag-values.ts";
import { formatTable, formatTime } from "../format.ts";

interface Secret {
  name: string;
  updated: number;
  usedBy: string[];
}

export const secretCommand: AddCommand = (program, output, connector) => {
  const secret = program.command("secret").description("set, list and delete secrets");

  secret
    .command("set")
    .description("store the value on stdin, less one trailing newline")
    .argument("<name>", "the variable that functions see", variableName)
    .action(async (name) => {
      const { ownPath } = await import("../api-client.ts");
      const { readSecretValue } = await import("../secret-input.ts");
      const body = await readSecretValue(name);
      const api = await connector.api();
      const stored = await api.json<Secret>({ method: "PUT", path: ownPath("secrets", name), body });
      const next = stored.usedBy.length > 0 ? `Used by ${stored.usedBy.join(", ")}.` : `Deploy with --secret ${name}.`;
      output.result(stored, `Stored ${name}. ${next}`);
    });

  secret
    .command("list")
    .description("list the secrets' names, and the functions that use them")
    .action(async () => {
      const { ownPath } = await import("../api-client.ts");
      const api = await connector.api();
      const secrets = await api.json<Secret[]>({ path: ownPath("secrets") });
      const rows = secrets.map(({ name, updated, usedBy }) => [name, formatTime(updated), usedBy.join(", ")]);
      const table = formatTable([["NAME", "UPDATED", "USED BY"], ...rows]);
      output.result(secrets, rows.length > 0 ? table : "No secrets yet. `fw secret set NAME` adds one.");
    });

  secret
    .command("delete")
    .description("delete a secret that no function uses")
    .argument("<name>")
    .option("--force", "even if functions use it; their calls then fail")
    .action(async (name, { force }) => {
      const { ownPath } = await import("../api-client.ts");
      const api = await connector.api();
      output.result(
        await api.json({ method: "DELETE", path: ownPath("secrets", name), query: { force } }),
        `Deleted ${name}.`,
      );
    });
};
