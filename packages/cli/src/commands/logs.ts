import { setTimeout as sleep } from "node:timers/promises";
import { Option } from "@commander-js/extra-typings";
import type { ActivationView } from "@fireworks/controller";
import { formatActivation } from "../activation-report.ts";
import { type AddCommand, currentApi } from "../command.ts";
import { wholeNumber } from "../flag-values.ts";

const LARGEST_PAGE = 200;
const POLL_MS = 1000;

export const logsCommand: AddCommand = (program, output) =>
  program
    .command("logs")
    .description("print the output of a function's latest calls, oldest first")
    .argument("<name>")
    .option("-n, --limit <calls>", "how many calls", wholeNumber(1, LARGEST_PAGE), 20)
    .addOption(new Option("-f, --follow", "go on printing calls as they end").conflicts("json"))
    .action(async (name, { limit, follow }) => {
      const { own } = await import("../api-client.ts");
      const api = await currentApi(output);
      async function latestIds(count: number): Promise<string[]> {
        const summaries = await api.json<ActivationView[]>({ path: own("activations"), query: { name, limit: count } });
        return summaries.map(({ activationId }) => activationId).reverse();
      }
      async function recordTexts(ids: string[]): Promise<string[]> {
        const texts = [];
        for (const id of ids) texts.push((await api.send({ path: own("activations", id) })).text);
        return texts;
      }
      const format = (texts: string[]) => texts.map((text) => formatActivation(JSON.parse(text))).join("\n");

      let seen = await latestIds(follow ? LARGEST_PAGE : limit);
      if (seen.length === 0) {
        await api.send({ path: own("actions", name), query: { code: false } });
        output.say(`${name} has not been called yet.`);
      }
      const texts = await recordTexts(seen.slice(-limit));
      output.resultText(`[${texts.join(",")}]`, format(texts));

      while (follow) {
        await sleep(POLL_MS);
        const latest = await latestIds(LARGEST_PAGE);
        const unseen = latest.filter((id) => !seen.includes(id));
        if (unseen.length === LARGEST_PAGE) output.say(`warning: Showing the latest ${LARGEST_PAGE} calls of more.`);
        if (unseen.length > 0) output.print(format(await recordTexts(unseen)));
        seen = latest;
      }
    });
