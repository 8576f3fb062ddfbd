import { LIMITS } from "@fireworks/core";
import type { AddCommand } from "../command.ts";
import { jsonText, wholeNumber } from "../flag-values.ts";

const RESULTS_KEY = ',"results":';

export const burstCommand: AddCommand = (program, output, connector) =>
  program
    .command("burst")
    .description("run clones of a function as one job, whose members can reach each other, and print their results")
    .argument("<name>")
    .argument("[json|@file]", "every member's input", jsonText)
    .requiredOption("--size <n>", "how many members", wholeNumber(1, LIMITS.jobMembers))
    .action(async (name, body, { size }) => {
      const { LONG_PATIENCE_MS, ownPath } = await import("../api-client.ts");
      const api = await connector.api();
      const { text } = await api.send({
        method: "POST",
        path: ownPath("bursts", name),
        query: { size },
        body,
        patienceMs: LONG_PATIENCE_MS,
      });
      // The results are the reply's last member. Cut from the text, they stay as the function wrote them.
      output.resultText(text, text.slice(text.indexOf(RESULTS_KEY) + RESULTS_KEY.length, -"}".length));
    });
