import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseSettings } from "@fireworks/core";
import { expect, test, vi } from "vitest";
import { useServices } from "../../../test/support/services.ts";
import { createKafkaBus } from "../src/kafka/kafka-bus.ts";
import { testBusContract } from "./bus-contract.ts";

/** Beside the usual listener, one that wants TLS and a password. */
const services = useServices(["kafka", "--kafka-port", "9092"], async (host) => {
  const subject = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"];
  const request = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", "key.pem", "-out", "cert.pem"];
  execFileSync("openssl", [...request, ...subject], { cwd: host.folder, stdio: "ignore" });
  await host.write({
    "home/services/kafka/server.pem": ["key.pem", "cert.pem"]
      .map((name) => readFileSync(join(host.folder, name)))
      .join(""),
    "home/services/kafka/extra.properties": `controller.quorum.voters=1@127.0.0.1:9093
listeners=PLAINTEXT://127.0.0.1:9092,CONTROLLER://127.0.0.1:9093,SASL_SSL://127.0.0.1:9094
advertised.listeners=PLAINTEXT://127.0.0.1:9092,SASL_SSL://localhost:9094
ssl.keystore.type=PEM
ssl.keystore.location=server.pem
sasl.enabled.mechanisms=PLAIN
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
