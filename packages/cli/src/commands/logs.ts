import { setTimeout as sleep } from "node:timers/promises";
import { type Command, Option } from "@commander-js/extra-typings";
import { formatActivation } from "../activation-report.ts";
import { withCallFilters } from "../call-filters.ts";
import type { AddCommand } from "../command.ts";
import { wholeNumber } from "../flag-values.ts";
import { formatMs, formatTable, formatTime } from "../format.ts";

const POLL_MS = 500;

const withFilters = (command: Command) =>
  withCallFilters(command.argument("[name]", "default: every function")).option(
    "-n, --limit <calls>",
    "how many calls",
    wholeNumber(1, 200),
    20,
  );

export const logsCommand: AddCommand = (program, output, connector) =>
  withFilters(program.command("logs").description("print the output of the latest calls, oldest first"))
    .addOption(new Option("-f, --follow", "go on printing calls as they end").conflicts("json"))
    .action(async (name, { limit, follow, ...filter }) => {
      const { ownPath } = await import("../api-client.ts");
      const { ActivationFeed, LARGEST_PAGE } = await import("../activation-feed.ts");
      const api = await connector.api();
      const feed = new ActivationFeed(api, { name, ...filter });
      feed.onGap = () => output.say(`warning: Showing the latest ${LARGEST_PAGE} calls of more.`);
      const format = (texts: string[]) => texts.map((text) => formatActivation(JSON.parse(text))).join("\n");

      const texts = [];
      for (const summary of await feed.latest(limit)) texts.push(await feed.recordOf(summary));
      if (texts.length === 0) {
        // This fails for a function that does not exist, which says more than an empty list.
        if (name) await api.send({ path: ownPath("actions", name), query: { code: false } });
        output.say(
          name && Object.keys(filter).length === 0 ? `${name} has not been called yet.` : "No call matches yet.",
        );
      }
      output.resultText(`[${texts.join(",")}]`, format(texts));
      while (follow) {
        await sleep(POLL_MS);
        const unseen = await feed.next();
        if (unseen.length > 0) output.print(format(unseen));
      }
    });

export const activationsCommand: AddCommand = (program, output, connector) =>
  withFilters(program.command("activations").description("list the latest calls, oldest first")).action(
    async (name, { limit, ...filter }) => {
      const { ActivationFeed } = await import("../activation-feed.ts");
      const calls = await new ActivationFeed(await connector.api(), { name, ...filter }).latest(limit);
      const rows = calls.map((call) => [
        formatTime(call.start),
        call.activationId,
        `${call.name} ${call.version}`,
        call.startKind ?? "-",
        formatMs(Object.values(call.timing).reduce((ms, phase) => ms + phase)),
        call.failure?.code ?? (call.statusCode === 0 ? "success" : "error"),
      ]);
      const table = formatTable([["TIME", "ID", "FUNCTION", "START", "TOOK", "OUTCOME"], ...rows]);
      output.result(calls, rows.length > 0 ? table : "No call matches.");
    },
  );
