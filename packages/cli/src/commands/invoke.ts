import type { ActivationView } from "@fireworks/controller";
import { errorOf } from "../activation-report.ts";
import type { ApiReply } from "../api-client.ts";
import type { AddCommand } from "../command.ts";
import { jsonText } from "../flag-values.ts";

export const invokeCommand: AddCommand = (program, output, connector) =>
  program
    .command("invoke")
    .description("call a function and print its result; exit 1 if it failed")
    .argument("<name>")
    .argument("[json|@file]", "its input", jsonText)
    .option("--async", "print the activation's id, and do not wait")
    .action(async (name, body, flags) => {
      const { LONG_PATIENCE_MS, ownPath } = await import("../api-client.ts");
      const api = await connector.api();
      const call = { method: "POST", path: ownPath("actions", name), body } as const;
      if (flags.async) {
        const accepted = await api.json<Pick<ActivationView, "activationId">>(call);
        return output.result(accepted, accepted.activationId);
      }
      const reply = await api.send({
        ...call,
        query: { wait: true, result: !output.json },
        patienceMs: LONG_PATIENCE_MS,
      });
      output.resultText(reply.text, reply.text);
      if (reply.status === 200) {
        if (process.stderr.isTTY) output.say(timingLine(reply));
        return;
      }
      const id = String(reply.headers["x-fw-activation-id"]);
      const activation = await api.json<ActivationView>({ path: ownPath("activations", id) });
      output.say(`error: ${name} failed: ${errorOf(activation)}`);
      output.say(activation.failure?.remedy ?? `\`fw activation ${id}\` shows its output.`);
      process.exitCode = 1;
    });

function timingLine({ headers }: ApiReply): string {
  const phases = String(headers["server-timing"]).replace(/;dur=([\d.]+)/g, " $1 ms");
  return `${headers["x-fw-start"]} start: ${phases}`;
}
