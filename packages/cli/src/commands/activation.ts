import type { ActivationView } from "@fireworks/controller";
import { formatActivation } from "../activation-report.ts";
import type { AddCommand } from "../command.ts";

const RESULT_KEY = ',"result":';

export const activationCommand: AddCommand = (program, output, connector) =>
  program
    .command("activation")
    .description("print one call's output and result")
    .argument("<id>")
    .action(async (id) => {
      const { ownPath } = await import("../api-client.ts");
      const api = await connector.api();
      const { text } = await api.send({ path: ownPath("activations", id) });
      const activation: ActivationView = JSON.parse(text);
      // The result is the record's last member. Cut from the text, it stays as the function wrote it.
      const result = text.slice(text.indexOf(RESULT_KEY) + RESULT_KEY.length, -"}}".length);
      output.resultText(
        text,
        formatActivation(activation) + (activation.response.success ? `\nresult: ${result}` : ""),
      );
    });
