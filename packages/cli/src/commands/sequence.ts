import type { AddCommand } from "../command.ts";

export const sequenceCommand: AddCommand = (program, output, connector) =>
  program
    .command("sequence")
    .description("make a function that calls others in turn, each with the last one's result")
    .argument("<name>")
    .argument("<steps...>")
    .action(async (name, steps) => {
      const { deploySequence } = await import("../project/deploy.ts");
      const { changed: _, ...live } = await deploySequence(await connector.api(), name, steps, false);
      output.result(live, `${name} ${live.version} is live at ${live.url}`);
    });
