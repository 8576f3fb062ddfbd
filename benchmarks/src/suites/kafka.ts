import { deepStrictEqual } from "node:assert";
import { EventEmitter, once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { loadKafkaClient } from "@fireworks/bus";
import { parseSettings } from "@fireworks/core";
import { Installation } from "../installation.ts";
import { median, spread, workloadPath } from "../measure.ts";
import { atMost } from "../report/section.ts";
import type { Suite } from "./suite.ts";

const CALLS_PER_ROUND = 200;
/** Calls that are not counted, while the JVM and V8 compile their paths. */
const WARM_UP_CALLS = 1000;
/** Lets the last call's record be written, so that it slows none of the three. */
const PAUSE_MS = 30;
const REPLY_MS = 30_000;

type Kind = "bare" | "embedded" | "kafka";

/** A warm call through Kafka and CouchDB, beside the same call embedded and kafkajs's own round trip. */
export const kafka: Suite = async (stack, { rounds }) => {
  const embedded = stack.use(await Installation.start());
  const variables = await embedded.startServices(stack);
  const kafka = stack.use(await Installation.start(variables));
  for (const platform of [embedded, kafka]) await platform.deploy(workloadPath("echo.js"), "--spares", "0");
  const calls: Record<Kind, (id: number) => Promise<unknown>> = {
    bare: await bareRoundTrip(stack, variables),
    embedded: (id) => embedded.call("echo", { id }),
    kafka: (id) => kafka.call("echo", { id }),
  };

  const times: Record<Kind, number[]> = { bare: [], embedded: [], kafka: [] };
  for (let id = -WARM_UP_CALLS; id < rounds * CALLS_PER_ROUND; id++) {
    for (const kind of ["bare", "embedded", "kafka"] as const) {
      if (id >= 0) await sleep(PAUSE_MS);
      const started = performance.now();
      const result = await calls[kind](id);
      if (id >= 0) times[kind].push(performance.now() - started);
      deepStrictEqual(result, { id });
    }
  }
  return [
    {
      id: "kafka",
      title: "A warm call through Kafka, in ms",
      method:
        "An echo on SQLite and the in-process bus; on Kafka and CouchDB; and a request and reply by kafkajs alone.",
      rows: Object.entries(times).map(([variant, values]) => ({ variant, ...spread(values) })),
      targets: [
        atMost(
          "through Kafka / (2 x bare + embedded)",
          median(times.kafka) / (2 * median(times.bare) + median(times.embedded)),
          1,
        ),
      ],
    },
  ];
};

/** One producer, and a consumer for each way that commits nothing: the quickest that kafkajs was seen to go. */
async function bareRoundTrip(
  stack: AsyncDisposableStack,
  variables: NodeJS.ProcessEnv,
): Promise<(id: number) => Promise<unknown>> {
  const { kafka: settings } = parseSettings(variables);
  if (!settings) throw new Error("The services named no Kafka.");
  const client = (await loadKafkaClient()).createClient(settings);
  const retry = { retries: 8 };
  const connected = async <Part extends { connect(): Promise<void>; disconnect(): Promise<void> }>(
    part: Part,
  ): Promise<Part> => {
    await stack.adopt(part, () => part.disconnect()).connect();
    return part;
  };
  const admin = await connected(client.admin({ retry }));
  await admin.createTopics({
    topics: [{ topic: "asks" }, { topic: "answers" }],
    waitForLeaders: false,
  });
  const producer = await connected(client.producer({ retry }));
  const send = (topic: string, value: Buffer | string | null) => producer.send({ topic, messages: [{ value }] });
  const answers = new EventEmitter();
  for (const topic of ["asks", "answers"]) {
    const consumer = await connected(client.consumer({ groupId: topic, maxWaitTimeInMs: 1000, retry }));
    await consumer.subscribe({ topic, fromBeginning: true });
    await consumer.run({
      autoCommit: false,
      eachMessage: async ({ message: { value } }) => {
        // The answer is sent without waiting for the broker to confirm it, so that the consumer fetches again at once.
        if (topic === "asks") void send("answers", value);
        else answers.emit("answer", value);
      },
    });
  }
  return async (id) => {
    const [[answer]] = await Promise.all([
      once(answers, "answer", { signal: AbortSignal.timeout(REPLY_MS) }),
      send("asks", JSON.stringify({ id })),
    ]);
    return JSON.parse(String(answer));
  };
}
