import { Option } from "@commander-js/extra-typings";
import { FwError } from "@fireworks/core";
import type { AddCommand } from "../command.ts";
import { jsonText, parseJson, repeatable, wholeNumber } from "../flag-values.ts";
import { formatTable } from "../format.ts";
import type { TriggerPlan, TriggerView } from "../triggers.ts";

const PAGE = 200;
const FEEDS = ["cron", "every", "at", "changes", "kafka"];
const others = (feed: string): string[] => FEEDS.filter((other) => other !== feed);

function feedOf(flags: {
  cron?: string;
  every?: number;
  at?: string;
  changes?: string;
  kafka?: string;
  topic?: string;
  kafkaOptions?: string;
  timezone?: string;
  payload?: string;
}): TriggerPlan["feed"] {
  const trigger_payload = parseJson(flags.payload ?? "{}");
  if (flags.cron) {
    return { action: "alarms/alarm", parameters: { cron: flags.cron, timezone: flags.timezone, trigger_payload } };
  }
  if (flags.every) return { action: "alarms/interval", parameters: { minutes: flags.every, trigger_payload } };
  if (flags.at) return { action: "alarms/once", parameters: { date: flags.at, trigger_payload } };
  if (flags.kafka) {
    const options = parseJson(flags.kafkaOptions ?? "{}") as object;
    return { action: "messaging/kafkaFeed", parameters: { ...options, brokers: flags.kafka, topic: flags.topic } };
  }
  if (flags.topic || flags.kafkaOptions) throw new FwError("BAD_REQUEST", "--topic and --kafka-options need --kafka.");
  if (!flags.changes) return undefined;
  const [, url, dbname] = /^(\w+:\/\/.+)\/([^/]+)\/?$/.exec(flags.changes) ?? [];
  if (!dbname) {
    throw new FwError("BAD_REQUEST", "--changes needs a database's URL, such as https://couch.example/orders.");
  }
  return { action: "couchdb/changes", parameters: { url, dbname: decodeURIComponent(dbname) } };
}

export const triggerCommand: AddCommand = (program, output, connector) => {
  const trigger = program
    .command("trigger")
    .description("call functions on a schedule, on a database's changes, on Kafka's messages, or on an event");

  trigger
    .command("create")
    .description("make a trigger, with a rule for each function")
    .argument("<name>")
    .requiredOption("--action <name>", "a function or a sequence to call; repeatable", repeatable(String))
    .addOption(new Option("--cron <schedule>", "5 fields, or 6 with seconds").conflicts(others("cron")))
    .option("--timezone <name>", "for --cron; default: UTC")
    .addOption(
      new Option("--every <minutes>", "at an interval").argParser(wholeNumber(1, 525_600)).conflicts(others("every")),
    )
    .addOption(new Option("--at <date>", "once, at an ISO 8601 time").conflicts(others("at")))
    .addOption(
      new Option("--changes <url>", "on each change in that CouchDB database").conflicts([
        "payload",
        ...others("changes"),
      ]),
    )
    .addOption(
      new Option("--kafka <brokers>", "on each message of a topic there: HOST:PORT, with commas between").conflicts([
        "payload",
        ...others("kafka"),
      ]),
    )
    .option("--topic <name>", "for --kafka")
    .option("--kafka-options <json|@file>", "such as isJSONData, user, password and tls", jsonText)
    .option("--payload <json|@file>", "what an alarm's calls receive", jsonText)
    .action(async (name, { action: actions, ...flags }) => {
      const { createTrigger } = await import("../triggers.ts");
      const feed = feedOf(flags);
      await createTrigger(await connector.api(), name, { actions, feed });
      output.result({ name, actions, feed: feed?.action }, `Created ${name}, which calls ${actions.join(", ")}.`);
    });

  trigger
    .command("fire")
    .description("fire it, and print the firing's activation id")
    .argument("<name>")
    .argument("[json|@file]", "the event", jsonText)
    .action(async (name, body) => {
      const { ownPath } = await import("../api-client.ts");
      const api = await connector.api();
      const { text } = await api.send({ method: "POST", path: ownPath("triggers", name), body });
      const { activationId = null } = JSON.parse(text || "{}");
      output.result({ activationId }, activationId ?? `${name} has no active rule.`);
    });

  trigger
    .command("list")
    .description("list the triggers, with their feeds and functions")
    .action(async () => {
      const { ownPath } = await import("../api-client.ts");
      const api = await connector.api();
      const triggers = [];
      // A page that is not full leaves the count short of `skip`, and is the last.
      for (let skip = 0; triggers.length === skip; skip += PAGE) {
        const page: TriggerView[] = await api.json({ path: ownPath("triggers"), query: { limit: PAGE, skip } });
        for (const { name } of page) {
          const { annotations, rules = {} } = await api.json<TriggerView>({ path: ownPath("triggers", name) });
          const feed = annotations.find(({ key }) => key === "feed")?.value;
          triggers.push({
            name,
            feed,
            actions: Object.values(rules).map(({ action }) => `/${action.path}/${action.name}`),
          });
        }
      }
      const rows = triggers.map(({ name, feed = "-", actions }) => [name, String(feed), actions.join(", ")]);
      output.result(triggers, rows.length > 0 ? formatTable([["NAME", "FEED", "CALLS"], ...rows]) : "No triggers yet.");
    });

  trigger
    .command("delete")
    .description("delete it, with its rules and its feed")
    .argument("<name>")
    .action(async (name) => {
      const { deleteTrigger } = await import("../triggers.ts");
      await deleteTrigger(await connector.api(), name);
      output.result({ name }, `Deleted ${name}.`);
    });
};
