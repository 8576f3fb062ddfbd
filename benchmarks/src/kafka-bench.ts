import { deepStrictEqual } from "node:assert";
import { EventEmitter, once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { loadKafkaClient } from "@fireworks/bus";
import { parseSettings } from "@fireworks/core";
import { row } from "./format-bench.ts";
import { Installation, type Status } from "./installation.ts";
import { type Spread, spread, workload } from "./measure.ts";

const CALLS_PER_ROUND = 200;
/** Calls that are not counted, while the JVM and V8 compile their paths. */
const WARM_UP_CALLS = 1000;
/** Lets the last call's record be written, so that it slows none of the three. */
const PAUSE_MS = 30;
const REPLY_MS = 30_000;

type Kind = "bare" | "embedded" | "kafka";
export type KafkaBenchReport = Pick<Status, "vmm" | "accel"> & Record<Kind, Spread>;

/** A warm call through Kafka and CouchDB, beside the same call embedded and kafkajs's own round trip. */
export async function benchKafka(rounds: number, say: (line: string) => void): Promise<KafkaBenchReport> {
  await using stack = new AsyncDisposableStack();
  say("Starting Kafka, CouchDB and two platforms");
  const embedded = stack.use(await Installation.start());
  stack.defer(async () => void (await embedded.json("services", "down")));
  const variables = await embedded.json<NodeJS.ProcessEnv>(
    "services",
    "up",
    "--kafka-port",
    "0",
    "--couchdb-port",
    "0",
  );
  const kafka = stack.use(await Installation.start(variables));
  for (const platform of [embedded, kafka]) await platform.deploy(workload("echo.js"), "--spares", "0");
  const calls: Record<Kind, (id: number) => Promise<unknown>> = {
    bare: await bareRoundTrip(stack, variables),
    embedded: (id) => embedded.call("echo", { id }),
    kafka: (id) => kafka.call("echo", { id }),
  };

  say("Measuring");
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
  const { vmm, accel } = kafka.status;
  return { vmm, accel, bare: spread(times.bare), embedded: spread(times.embedded), kafka: spread(times.kafka) };
}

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
  await (await connected(client.admin({ retry }))).createTopics({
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
      eachMessage: async ({ message: { value } }) =>
        void (topic === "asks" ? send("answers", value) : answers.emit("answer", value)),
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

export function formatKafkaBench({ vmm, accel, bare, embedded, kafka }: KafkaBenchReport): string {
  const target = 2 * bare.median + embedded.median;
  return [
    `A warm call on ${vmm} (${accel}). Medians, with their range.`,
    row("kafkajs request and reply", bare, "ms"),
    row("call, embedded", embedded, "ms"),
    row("call through Kafka", kafka, "ms"),
    `  target: at most 2 x kafkajs + embedded = ${target.toFixed(1)} ms: ${kafka.median <= target ? "met" : "missed"}`,
  ].join("\n");
}
