import type { AddCommand } from "../command.ts";

export const consoleCommand: AddCommand = (program, output, connector) =>
  program
    .command("console")
    .description("print the console's address, with the key in it")
    .action(async () => {
      const api = await connector.api();
      const url = `${api.publicUrl ?? api.url}/#key=${api.key}`;
      output.result({ url }, url);
    });
