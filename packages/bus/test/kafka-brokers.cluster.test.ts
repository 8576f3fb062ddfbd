/** A real cluster of three brokers. */
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { parseSettings } from "@fireworks/core";
import { expect, onTestFinished, test } from "vitest";
import { ensureKafka } from "../../../deploy/services/kafka.ts";
import { folderWith } from "../../../test/support/folder.ts";
import { RUNS_LONG_CASES } from "../../../test/support/long-cases.ts";
import { eventually } from "../../../test/support/platform.ts";
import { requireSealedNamespace } from "../../../test/support/sealed-world.ts";
import { createClient } from "../src/kafka/client.ts";
import { createKafkaBus } from "../src/kafka/kafka-bus.ts";

const NUMBERS = [1, 2, 3];
const { kafka: settings } = parseSettings({ FW_KAFKA: NUMBERS.map((number) => `127.0.0.1:920${number}`).join() });

/** Returns a function that starts the broker, and itself returns one that ends it with a signal. */
async function prepareBroker(number) {
  const { java, classPath } = await ensureKafka(parseSettings(process.env), () => {});
  const cwd = folderWith({
    "server.properties": `process.roles=broker,controller
node.id=${number}
controller.quorum.voters=${NUMBERS.map((other) => `${other}@127.0.0.1:930${other}`)}
controller.listener.names=CONTROLLER
listeners=PLAINTEXT://127.0.0.1:920${number},CONTROLLER://127.0.0.1:930${number}
log.dirs=data
offsets.topic.num.partitions=1
group.initial.rebalance.delay.ms=0
log.cleaner.dedupe.buffer.size=2097152`,
  });
  const options = ["-Xmx384m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-cp", classPath];
  const format = ["format", "--cluster-id=c2hhcmVkLWJ5LXRocmVlMQ", "--config=server.properties"];
  execFileSync(java, [...options, "kafka.tools.StorageTool", ...format], { cwd, stdio: "ignore", timeout: 120_000 });
  return () => {
    const child = spawn(java, [...options, "kafka.Kafka", "server.properties"], { cwd, stdio: "ignore" });
    const ended = once(child, "exit");
    const end = async (signal) => {
      child.kill(signal);
      await ended;
    };
    onTestFinished(() => end("SIGKILL"));
    return end;
  };
}

async function withAdmin(work) {
  const admin = createClient(settings).admin();
  try {
    await admin.connect();
    return await work(admin);
  } finally {
    await admin.disconnect();
  }
}

test.runIf(RUNS_LONG_CASES)("while its leader is stopped or killed, each message is taken, and read once", async () => {
  requireSealedNamespace();
  execFileSync("ip", ["link", "set", "lo", "up"]);
  const starts = await Promise.all(NUMBERS.map(prepareBroker));
  const ends = starts.map((start) => start());
  await eventually(() => withAdmin(async (admin) => expect((await admin.describeCluster()).brokers).toHaveLength(3)));

  await using bus = createKafkaBus(settings, {}, () => {});
  const received = [];
  await bus.toInvokers.subscribe("journal", ({ call }, position) => received.push([call, position]));
  const sent = [];
  let isSending = true;
  const sending = (async () => {
    for (let call = 0; isSending; call++) {
      sent.push([call, await bus.toInvokers.publish("journal", { type: "started", call })]);
      await sleep(10);
    }
  })();

  const leaderOnceInSync = () =>
    eventually(() =>
      withAdmin(async (admin) => {
        const { topics } = await admin.fetchTopicMetadata({ topics: ["fireworks.journal"] });
        expect(topics[0].partitions[0].isr).toHaveLength(3);
        return topics[0].partitions[0].leader;
      }),
    );
  for (const signal of ["SIGTERM", "SIGTERM", "SIGKILL"]) {
    const index = (await Promise.race([leaderOnceInSync(), sending])) - 1;
    await ends[index](signal);
    const before = sent.length;
    await Promise.race([eventually(() => expect(sent.length).toBeGreaterThan(before + 10)), sending]);
    ends[index] = starts[index]();
  }
  isSending = false;
  await sending;
  await eventually(() => expect(received).toEqual(sent));
});
