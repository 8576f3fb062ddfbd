import type { ActionView } from "@fireworks/controller";
import { type AddCommand, currentApi } from "../command.ts";

export const sequenceCommand: AddCommand = (program, output) =>
  program
    .command("sequence")
    .description("make a function that calls others in turn, each with the last one's result")
    .argument("<name>")
    .argument("<steps...>")
    .action(async (name, components) => {
      const { own } = await import("../api-client.ts");
      const api = await currentApi(output);
      const body = JSON.stringify({ exec: { kind: "sequence", components } });
      const { version, exec } = await api.json<ActionView>({
        method: "PUT",
        path: own("actions", name),
        query: { overwrite: true },
        body,
      });
      const url = api.urlOf(name);
      output.result({ name, version, url, steps: exec.components }, `${name} ${version} is live at ${url}`);
    });
