import type { ActivationView } from "@fireworks/controller";
import { FwError } from "@fireworks/core";
import type { ActivationFilter } from "../activation-feed.ts";
import { errorOf, formatWithResult } from "../activation-report.ts";
import type { ApiClient } from "../api-client.ts";
import { withCallFilters } from "../call-filters.ts";
import type { AddCommand } from "../command.ts";
import { wholeNumber } from "../flag-values.ts";
import type { Output } from "../output.ts";

const ACTIVATION_ID = /^[0-9a-f]{32}$/i;
const MOST_REPLAYS = 100_000;

export const replayCommand: AddCommand = (program, output, connector) =>
  withCallFilters(
    program
      .command("replay")
      .description("call the live version with the input of failed asynchronous calls; exit 1 if any fails again")
      .argument("[id|name]", "one call, or a function whose failed calls to replay"),
  )
    .option("-n, --limit <calls>", "only the latest so many; default: all", wholeNumber(1, MOST_REPLAYS))
    .action(async (which, flags) => {
      if (which === undefined && Object.keys(flags).length === 0) {
        throw new FwError("BAD_REQUEST", "Say which calls to replay.", { remedy: "Give an id, a name or a filter." });
      }
      if (flags.status === "success") throw new FwError("BAD_REQUEST", "Only a call that failed can be replayed.");
      const api = await connector.api();
      if (which && ACTIVATION_ID.test(which)) return replayOne(api, which.toLowerCase(), output);
      const { limit = MOST_REPLAYS, ...filter } = flags;
      return replayAll(api, { ...filter, name: which, status: "error" }, limit, output);
    });

/** Returns the new record, as JSON. */
async function replay(api: ApiClient, id: string): Promise<string> {
  const { LONG_PATIENCE_MS, ownPath } = await import("../api-client.ts");
  const path = ownPath("activations", id, "replay");
  const { text } = await api.send({ method: "POST", path, query: { wait: true }, patienceMs: LONG_PATIENCE_MS });
  return text;
}

async function replayOne(api: ApiClient, id: string, output: Output): Promise<void> {
  const text = await replay(api, id);
  const record: ActivationView = JSON.parse(text);
  output.resultText(text, formatWithResult(record, text));
  if (!record.response.success) process.exitCode = 1;
}

/** One at a time, oldest first, so that the calls keep their order. */
async function replayAll(api: ApiClient, filter: ActivationFilter, limit: number, output: Output): Promise<void> {
  const { ActivationFeed } = await import("../activation-feed.ts");
  const failed = await new ActivationFeed(api, filter).latest(limit, ({ replayable }) => replayable);
  const ids = new Set(failed.map(({ activationId }) => activationId));
  const texts: string[] = [];
  let doneBefore = 0;
  // A call and its failed replay are one piece of work.
  for (const { activationId, path } of failed.filter(({ replayOf = "" }) => !ids.has(replayOf))) {
    try {
      const text = await replay(api, activationId);
      const record: ActivationView = JSON.parse(text);
      const outcome = record.response.success ? "succeeded" : `failed: ${errorOf(record)}`;
      output.say(`${activationId} ${path}: ${record.activationId} ${outcome}`);
      if (output.json) texts.push(text);
      if (!record.response.success) process.exitCode = 1;
    } catch (thrown) {
      const { code, message } = FwError.from(thrown);
      if (code === "CONFLICT") doneBefore++;
      else if (code === "NOT_FOUND" || code === "BAD_REQUEST") reportRefusal(activationId, message, output);
      else throw thrown;
    }
  }
  if (failed.length === 0) output.say("No failed asynchronous call matches.");
  if (doneBefore > 0) output.say(`Left out, since an earlier replay succeeded: ${doneBefore}.`);
  output.resultText(`[${texts.join(",")}]`, "");
}

/** As when the call's function has been deleted. The others are still replayed. */
function reportRefusal(activationId: string, message: string, output: Output): void {
  output.say(`${activationId}: ${message}`);
  process.exitCode = 1;
}
