import { type AddCommand, currentApi } from "../command.ts";

export const consoleCommand: AddCommand = (program, output) =>
  program
    .command("console")
    .description("print the console's address, with the key in it")
    .action(async () => {
      const api = await currentApi(output);
      const url = `${api.publicUrl ?? api.url}/#key=${api.key}`;
      output.result({ url }, url);
    });
