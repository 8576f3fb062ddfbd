import type { ActivationView } from "@fireworks/controller";
import { formatWithResult } from "../activation-report.ts";
import type { AddCommand } from "../command.ts";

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
      output.resultText(text, formatWithResult(activation, text));
    });
