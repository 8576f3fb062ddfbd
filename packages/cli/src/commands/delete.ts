import type { ActionView } from "@fireworks/controller";
import type { AddCommand } from "../command.ts";

export const deleteCommand: AddCommand = (program, output, connector) =>
  program
    .command("delete")
    .description("delete a function with all its versions; calls in flight finish")
    .argument("<name>")
    .action(async (name) => {
      const { LONG_PATIENCE_MS, ownPath } = await import("../api-client.ts");
      const api = await connector.api();
      // It waits its turn behind a deploy of the same name.
      const request = { method: "DELETE", path: ownPath("actions", name), patienceMs: LONG_PATIENCE_MS } as const;
      const { version } = await api.json<ActionView>(request);
      const { setSchedules } = await import("../triggers.ts");
      await setSchedules(api, name, [], () => {});
      output.result({ name, version }, `Deleted ${name}.`);
    });
