import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseSettings } from "@fireworks/core";
import { expect, onTestFinished, test, vi } from "vitest";
import { ensureKafka } from "../../../deploy/services/kafka.ts";
import { useServices } from "../../../test/support/services.ts";
import { createClient } from "../src/kafka/client.ts";
import { createKafkaBus } from "../src/kafka/kafka-bus.ts";
import { endsOfTopic } from "../src/kafka/users-topic.ts";
import { testBusContract } from "./bus-contract.ts";

/** Beside the usual listener, one with TLS that wants a password, and one that wants a certificate. */
const services = useServices(["kafka", "--kafka-port", "9092"], async (host) => {
  const subject = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"];
  const request = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", "key.pem", "-out", "cert.pem"];
  execFileSync("openssl", [...request, ...subject], { cwd: host.folder, stdio: "ignore" });
  await host.write({
    "home/services/kafka/server.pem": ["key.pem", "cert.pem"]
      .map((name) => readFileSync(join(host.folder, name)))
      .join(""),
    "home/services/kafka/extra.properties": `controller.quorum.voters=1@127.0.0.1:9093
listeners=SASL_PLAINTEXT://127.0.0.1:9092,CONTROLLER://127.0.0.1:9093,SASL_SSL://127.0.0.1:9094,SSL://127.0.0.1:9095
advertised.listeners=SASL_PLAINTEXT://127.0.0.1:9092,SASL_SSL://localhost:9094,SSL://localhost:9095
ssl.keystore.type=PEM
ssl.keystore.location=server.pem
ssl.truststore.type=PEM
ssl.truststore.location=${join(host.folder, "cert.pem")}
listener.name.ssl.ssl.client.auth=required
listener.name.sasl_ssl.sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-512
listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required;
listener.name.sasl_ssl.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required user_fw="right";
`,
  });
});

const stored = [];
const payloads = { put: async (bytes) => String(stored.push(bytes) - 1), get: async (name) => stored[name] };
const busWith = (variables) => createKafkaBus(parseSettings(variables).kafka, payloads, () => {});
const { open, read, arrived, numbered, newTopic } = testBusContract(() => busWith(services.variables), {
  deliveryMs: 60_000,
});

test("replays from a position, for another process", async () => {
  const topic = newTopic();
  const { toControllers } = await open();
  const [, second] = await Promise.all([1, 2, 3].map((n) => toControllers.publish(topic, numbered(n))));
  await arrived((await read((await open()).toControllers, topic, second)).received, [2, 3].map(numbered));
});

test("processes that all make the same new topics at once can all use them", async () => {
  const buses = await Promise.all([1, 2, 3, 4].map(() => open()));
  const publishAll = (topic) => Promise.all(buses.map((bus, n) => bus.toControllers.publish(topic, numbered(n))));
  const positions = await Promise.all(Array.from({ length: 10 }, () => publishAll(newTopic())));
  expect(positions.map((own) => own.sort())).toEqual(Array(10).fill([0, 1, 2, 3]));
});

test("while Kafka is down a publish names it, and afterwards a reader goes on with no gap and no repeat", async () => {
  const topic = newTopic();
  const { toControllers } = await open();
  const { received } = await read(toControllers, topic);
  await toControllers.publish(topic, numbered(1));
  await services.down("kafka");
  await expect(toControllers.publish(topic, numbered(2))).rejects.toMatchObject({
    status: 503,
    message: expect.stringContaining("Kafka (127.0.0.1:9092)"),
  });
  await services.up("kafka");
  await vi.waitFor(() => toControllers.publish(topic, numbered(3)), { timeout: 60_000, interval: 3000 });
  await arrived(received, [1, 3].map(numbered));
});

test("a journal is synced and kept for ever, even one that an earlier release made, until it is trimmed", async () => {
  const admin = createClient(parseSettings(services.variables).kafka).admin({ retry: { retries: 8 } });
  await admin.connect();
  onTestFinished(() => admin.disconnect());
  const [topic, resource] = ["earlier", { type: 2, name: "fireworks.earlier" }];
  const settings = { "retention.ms": "86400000", "max.message.bytes": "2000000" };
  const configEntries = Object.entries(settings).map(([name, value]) => ({ name, value }));
  await admin.createTopics({ topics: [{ topic: resource.name, configEntries }], waitForLeaders: false });

  const { toInvokers } = await open();
  const messages = [0, 1, 2].map((call) => ({ type: "started", call }));
  for (const message of messages) await toInvokers.publish(topic, message);
  const { resources } = await admin.describeConfigs({ resources: [resource] });
  const found = Object.fromEntries(resources[0].configEntries.map((entry) => [entry.configName, entry.configValue]));
  expect(found).toMatchObject({ "retention.ms": "-1", "flush.messages": "1", "max.message.bytes": "2000000" });

  await toInvokers.trim(topic, 2);
  await arrived((await read(toInvokers, topic, 0)).received, messages.slice(2));
});

test("an idle connection arms no millisecond timer", async () => {
  const topic = newTopic();
  const { toControllers } = await open();
  await read(toControllers, topic);
  await toControllers.publish(topic, numbered(1));
  using timers = vi.spyOn(globalThis, "setTimeout");
  await sleep(500);
  expect(timers.mock.calls.filter(([, ms]) => ms < 0)).toEqual([]);
});

test("TLS and SASL are used, and a wrong password or an unknown certificate is refused", async () => {
  const secure = { FW_KAFKA: "localhost:9094", FW_KAFKA_CA: join(services.host.folder, "cert.pem") };
  const user = { FW_KAFKA_SASL: "PLAIN", FW_KAFKA_USER: "fw", FW_KAFKA_PASSWORD: "right" };
  const topic = newTopic();
  await using bus = busWith({ ...secure, ...user });
  const { received } = await read(bus.toControllers, topic);
  await bus.toControllers.publish(topic, numbered(1));
  await arrived(received, [numbered(1)]);

  await using wrong = busWith({ ...secure, ...user, FW_KAFKA_PASSWORD: "wrong" });
  await expect(wrong.toControllers.publish(topic, numbered(2))).rejects.toThrow(/authentication failed/i);
  await using trusting = busWith({ ...secure, ...user, FW_KAFKA_CA: "", FW_KAFKA_TLS: "true" });
  await expect(trusting.toControllers.publish(topic, numbered(2))).rejects.toThrow(/self.signed/i);
});

const publishWith = async (variables) => {
  await using bus = busWith(variables);
  return await bus.toControllers.publish(newTopic(), numbered(1));
};

test("the broker and its controller take nobody who lacks the generated password", async () => {
  expect(services.variables.FW_KAFKA_PASSWORD).toMatch(/^[0-9a-f]{32}$/);
  await expect(publishWith({ FW_KAFKA: services.variables.FW_KAFKA })).rejects.toMatchObject({ status: 503 });
  for (const FW_KAFKA of [services.variables.FW_KAFKA, "127.0.0.1:9093"]) {
    const guess = { ...services.variables, FW_KAFKA, FW_KAFKA_PASSWORD: "guess" };
    await expect(publishWith(guess)).rejects.toThrow(/authentication failed/i);
  }
});

test("SCRAM is used", async () => {
  const { folder } = services.host;
  const login = `username="fireworks" password="${services.variables.FW_KAFKA_PASSWORD}"`;
  await services.host.write({
    "admin.properties": `security.protocol=SASL_PLAINTEXT
sasl.mechanism=PLAIN
sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required ${login};`,
  });
  const { java, classPath } = await ensureKafka(parseSettings(services.host.env), () => {});
  const server = ["--bootstrap-server", "127.0.0.1:9092", "--command-config", join(folder, "admin.properties")];
  const change = ["--alter", "--user", "salted", "--add-config", "SCRAM-SHA-512=[password=right]"];
  execFileSync(java, ["-cp", classPath, "kafka.admin.ConfigCommand", ...server, ...change], { timeout: 120_000 });

  const user = { FW_KAFKA: "localhost:9094", FW_KAFKA_CA: join(folder, "cert.pem"), FW_KAFKA_USER: "salted" };
  expect(await vi.waitFor(() => publishWith({ ...user, FW_KAFKA_PASSWORD: "right" }), { timeout: 60_000 })).toBe(0);
  await expect(publishWith({ ...user, FW_KAFKA_PASSWORD: "wrong" })).rejects.toThrow(/authentication failed/i);
});

test("a client's certificate is used", async () => {
  const [cert, key] = ["cert.pem", "key.pem"].map((name) => join(services.host.folder, name));
  const secure = { FW_KAFKA: "localhost:9095", FW_KAFKA_CA: cert };
  expect(await publishWith({ ...secure, FW_KAFKA_CERT: cert, FW_KAFKA_KEY: key })).toBe(0);
  await expect(publishWith(secure)).rejects.toMatchObject({ status: 503 });
});

test("services that ran with no password get one, and keep their messages", async () => {
  const topic = newTopic();
  await (await open()).toControllers.publish(topic, numbered(1));
  const planFile = join(services.host.home, "services/plan.json");
  const { kafkaPassword: _, ...earlierPlan } = JSON.parse(readFileSync(planFile, "utf8"));
  writeFileSync(planFile, JSON.stringify(earlierPlan));
  await expect(services.up("kafka")).rejects.toThrow("fw services down");
  await services.down("kafka");
  services.variables = await services.up("kafka");
  await arrived((await read((await open()).toControllers, topic, 0)).received, [numbered(1)]);
});

test("a user's brokers are reached with TLS, at checked addresses, and only under their certificate's name", async () => {
  await (await open()).toControllers.publish("of-a-user", numbered(1));
  const asked = new Set();
  const users = {
    brokers: ["localhost:9094"],
    topic: "fireworks.of-a-user",
    tls: { ca: readFileSync(join(services.host.folder, "cert.pem"), "utf8") },
    sasl: { mechanism: "plain", username: "fw", password: "right" },
    addressOf: async (host, port) => asked.add(`${host}:${port}`) && "127.0.0.1",
  };
  const ends = { clusterId: expect.stringMatching(/^[\w-]{22}$/), first: { 0: "0" }, next: { 0: "1" } };
  expect([await endsOfTopic(users), [...asked]]).toEqual([ends, ["localhost:9094"]]);
  await expect(endsOfTopic({ ...users, brokers: ["127.0.0.1:9094"] })).rejects.toThrow("does not match");
  await expect(endsOfTopic({ ...users, tls: { ca: undefined } })).rejects.toThrow(/self.signed/);
});
