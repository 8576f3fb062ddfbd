import { Option } from "@commander-js/extra-typings";
import type { KeyView } from "@fireworks/controller";
import { KeyScope } from "@fireworks/core";
import type { AddCommand } from "../command.ts";
import { functionName } from "../flag-values.ts";
import { formatTable, formatTime } from "../format.ts";

export const keyCommand: AddCommand = (program, output, connector) => {
  const key = program
    .command("key")
    .description("give a caller or a CI job a key that may do less than the namespace's");

  key
    .command("create")
    .description("make a key, and print it this once")
    .addOption(
      new Option("--scope <scope>", "deploy includes the others").choices(KeyScope.options).makeOptionMandatory(),
    )
    .option("--function <name>", "only for this function", functionName)
    .action(async (flags) => {
      const { ownPath } = await import("../api-client.ts");
      const api = await connector.api();
      const made = await api.json<KeyView & { key: string }>({
        method: "POST",
        path: ownPath("keys"),
        body: JSON.stringify(flags),
      });
      output.result(made, made.key);
      output.say(`It is not shown again. \`fw key revoke ${made.id}\` ends it.`);
    });

  key
    .command("list")
    .description("list the keys, without their secrets")
    .action(async () => {
      const { ownPath } = await import("../api-client.ts");
      const api = await connector.api();
      const keys = await api.json<KeyView[]>({ path: ownPath("keys") });
      const rows = keys.map((one) => [one.id, one.scope, one.function ?? "(all)", formatTime(one.created)]);
      output.result(
        keys,
        rows.length > 0 ? formatTable([["ID", "SCOPE", "FUNCTION", "MADE"], ...rows]) : "No keys yet.",
      );
    });

  key
    .command("revoke")
    .description("end a key, at once")
    .argument("<id>")
    .action(async (given) => {
      const { ownPath } = await import("../api-client.ts");
      const api = await connector.api();
      // Somebody who has found a key that leaked may paste all of it.
      const [id = ""] = given.trim().split(":");
      output.result(await api.json<KeyView>({ method: "DELETE", path: ownPath("keys", id) }), `Revoked ${id}.`);
    });
};
