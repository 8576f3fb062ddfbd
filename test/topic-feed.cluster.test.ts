import { setTimeout as sleep } from "node:timers/promises";
import { parseSettings } from "@fireworks/core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { createClient } from "../packages/bus/src/kafka/client.ts";
import { kafkaMessages } from "../packages/controller/src/feeds/kafka.ts";
import { eventually, isRunning, QUICKLY, recorder, usePlatform } from "./support/platform.ts";
import { useServices } from "./support/services.ts";

const services = useServices(["kafka", "--kafka-port", "9092"]);
const platform = usePlatform({ FW_LIMIT_PAYLOAD_MB: "1" });
let [admin, producer, witness] = [];

beforeAll(async () => {
  const kafka = createClient(parseSettings(services.variables).kafka);
  admin = kafka.admin({ retry: { retries: 8 } });
  producer = kafka.producer({ retry: { retries: 8 } });
  await Promise.all([admin.connect(), producer.connect()]);
  witness = await recorder({ outlivesTest: true });
  await platform.fw.write({
    "take.js": `exports.main = async ({ messages }) => {
      await fetch("http://host.fw.internal:${witness.port}/" + Buffer.from(JSON.stringify(messages)).toString("hex"));
    }`,
  });
  await platform.fw.deploy("take.js", "--allow", `host:${witness.port}`, "--max-clones", "1", ...QUICKLY);
});
afterAll(() => Promise.all([admin?.disconnect(), producer?.disconnect()]));

const grant = (...flags) => platform.fw.json("namespace", "set", "guest", ...flags);
const send = (topic, messages) => producer.send({ topic, messages });
const taken = (topic) =>
  witness.paths.flatMap((path) => JSON.parse(Buffer.from(path.slice(1), "hex"))).filter((one) => one.topic === topic);
const valuesTaken = (topic) => taken(topic).map(({ value }) => value);

async function createTopic(topic, numPartitions, settings = {}) {
  const configEntries = Object.entries(settings).map(([name, value]) => ({ name, value }));
  await admin.createTopics({ topics: [{ topic, numPartitions, configEntries }], waitForLeaders: false });
  await eventually(() => admin.fetchTopicOffsets(topic));
}

function subscribe(topic, options = {}, brokers = "host.fw.internal:9092") {
  const { FW_KAFKA_USER: user, FW_KAFKA_PASSWORD: password } = services.variables;
  const flags = [
    "--kafka",
    brokers,
    "--topic",
    topic,
    "--kafka-options",
    JSON.stringify({ user, password, ...options }),
  ];
  return platform.fw.run(["trigger", "create", topic, "--action", "take", ...flags]);
}

async function committed(topic) {
  const [{ partitions }] = await admin.fetchOffsets({ groupId: `fireworks/guest/${topic}`, topics: [topic] });
  return partitions.reduce((sum, { offset }) => sum + Math.max(0, Number(offset)), 0);
}

test("a broker is reached only if it is granted, and a wrong password or topic is refused by name", async () => {
  await createTopic("orders", 2, { "max.message.bytes": "3000000" });
  for (const brokers of ["host.fw.internal:9092", "127.0.0.1:9092"]) {
    expect((await subscribe("orders", {}, brokers)).stderr).toContain("may not reach");
  }
  await grant("--allow", "host:9092");
  expect((await subscribe("orders", { password: "wrong" })).stderr).toMatch(/cannot be read: .*authentication failed/i);
  expect((await subscribe("absent")).stderr).toContain("no topic named absent");
  expect(await platform.fw.json("trigger", "list")).toEqual([]);
});

test("each new message is one call, and one that cannot be delivered is recorded and blocks nothing", async () => {
  await send("orders", [{ partition: 0, value: "from before" }]);
  expect(await subscribe("orders", { isJSONData: true })).toMatchObject({ status: 0 });
  const values = ['{"n":\n1}', "not JSON", "x".repeat(1_100_000), Buffer.from([255]), null];
  await send(
    "orders",
    values.map((value) => ({ partition: 0, key: "k", value })),
  );
  const place = (offset) => ({ topic: "orders", partition: 0, offset, key: "k" });
  await eventually(() =>
    expect(taken("orders")).toEqual([
      { ...place(1), value: { n: 1 } },
      { ...place(2), value: "not JSON" },
      { ...place(4), value: "/w==", valueEncoding: "base64" },
      { ...place(5), value: null },
    ]),
  );
  const [failure] = await platform.fw.json("logs", "orders", "--status", "error");
  expect(failure.response.result).toMatchObject({
    error: "The message is larger than 1 MB.",
    event: { messages: [{ offset: 3 }] },
  });
  await eventually(async () => expect(await committed("orders")).toBe(6));
});

test("no offset is committed while no call can be accepted, or the grant is gone", async () => {
  const setRule = (status) => platform.fw.api("POST", "namespaces/_/rules/orders-take", { status });
  const obstacles = [
    [() => setRule("inactive"), () => setRule("active")],
    [() => grant("--no-allow"), () => grant("--allow", "host:9092")],
  ];
  for (const [index, [block, unblock]] of obstacles.entries()) {
    await block();
    // A feed looks at its grants each second.
    await sleep(1500);
    await send("orders", [{ partition: 1, value: `waits ${index}` }]);
    await sleep(1500);
    expect([await committed("orders"), valuesTaken("orders").includes(`waits ${index}`)]).toEqual([6 + index, false]);
    await unblock();
    await eventually(async () => expect(await committed("orders")).toBe(7 + index));
    await eventually(() => expect(valuesTaken("orders")).toContain(`waits ${index}`));
  }
});

test("an update goes on from where the feed was, unless that was in another cluster", async () => {
  const config = { brokers: "host.fw.internal:9092", topic: "orders", user: services.variables.FW_KAFKA_USER };
  const feed = { namespace: "guest", config: { ...config, password: services.variables.FW_KAFKA_PASSWORD } };
  const reach = { egress: "off", allow: ["host:9092"] };
  const here = { ...feed, cursor: await kafkaMessages.start(feed, reach) };
  expect(JSON.parse(here.cursor).clusterId).toBe((await admin.describeCluster()).clusterId);
  const renamed = { ...feed, config: { ...feed.config, brokers: "localhost:9092" } };
  const underOtherName = { ...renamed, cursor: await kafkaMessages.start(renamed, reach) };
  const elsewhere = { ...here, cursor: JSON.stringify({ clusterId: "another", offsets: { 0: "900" } }) };
  expect([underOtherName, elsewhere].map((old) => kafkaMessages.continues(here, old))).toEqual([true, false]);
});

test("across a kill -9, each message of each partition has one call, and none runs twice", async () => {
  const { fw } = platform;
  await createTopic("many", 3);
  await send(
    "many",
    Array.from({ length: 200 }, (_, n) => ({ partition: n % 3, value: String(n) })),
  );
  const since = Date.now();
  await subscribe("many", { fromBeginning: true });
  await expect.poll(() => committed("many"), { interval: 5, timeout: 60_000 }).toBeGreaterThan(0);
  process.kill(fw.status.pid, "SIGKILL");
  await eventually(() => expect(isRunning(fw.status.pid)).toBe(false));
  await fw.up();
  const count = async (more) =>
    (await fw.api("GET", `namespaces/_/activations?name=take&since=${since}&count=true${more}`)).activations;
  await eventually(async () => expect([await committed("many"), await count("")]).toEqual([200, 200]));
  const values = valuesTaken("many");
  expect(new Set(values).size).toBe(values.length);
  expect(values.length).toBeGreaterThanOrEqual(200 - (await count("&status=error")));
  expect(await count("&status=error")).toBeLessThanOrEqual(1);
});

test.concurrent.for(["gzip", "snappy", "lz4", "zstd"])(
  "a topic that the broker packs with %s is read",
  async (type) => {
    await createTopic(type, 1, { "compression.type": type });
    const values = Array.from({ length: 12 }, (_, n) => `${n} ${"long enough for several blocks ".repeat(200)}`);
    await send(
      type,
      values.map((value) => ({ value })),
    );
    await subscribe(type, { fromBeginning: true });
    await eventually(() => expect(valuesTaken(type)).toEqual(values));
  },
);
