import type { ActionView } from "@fireworks/controller";
import type { AddCommand } from "../command.ts";

export const deleteCommand: AddCommand = (program, output, connector) =>
  program
    .command("delete")
    .description("delete a function with all its versions; calls in flight finish")
    .argument("<name>")
    .action(async (name) => {
      const { LONG_PATIENCE_MS, own } = await import("../api-client.ts");
      const api = await connector.api();
      // It waits its turn behind a deploy of the same name.
      const request = { method: "DELETE", path: own("actions", name), patienceMs: LONG_PATIENCE_MS } as const;
      const { version } = await api.json<ActionView>(request);
      await (await import("../triggers.ts")).setSchedule(api, name, undefined);
      output.result({ name, version }, `Deleted ${name}.`);
    });
