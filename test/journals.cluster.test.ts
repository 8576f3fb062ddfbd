/** What becomes of the calls in an invoker's topic, on real Kafka. The invokers' functions are scripted. */
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { parseSettings } from "@fireworks/core";
import { expect, onTestFinished, test } from "vitest";
import { createKafkaBus } from "../packages/bus/src/kafka/kafka-bus.ts";
import { outcome } from "../packages/controller/test/scripted-invoker.ts";
import { startTestPlatform } from "../packages/controller/test/test-platform.ts";
import { eventually } from "./support/platform.ts";
import { useServices } from "./support/services.ts";

const services = useServices(["kafka"]);

async function start(FW_KAFKA_PREFIX, more = {}) {
  const { kafka } = parseSettings({ ...services.variables, FW_KAFKA_PREFIX });
  const runs = [];
  const onCall = async ({ input }) => {
    runs.push(JSON.parse(input).n);
    return outcome({ result: input });
  };
  const platform = await startTestPlatform({ bus: createKafkaBus(kafka, {}, () => {}), lostMs: 3000, onCall, ...more });
  const accept = async (n) => (await platform.api("POST", "actions/f", { n })).json.activationId;
  const resultOf = (id) =>
    eventually(async () => (await platform.api("GET", `activations/${id}`)).json.response.result.n);
  return { ...platform, runs, onCall, accept, resultOf };
}

/** Resolves when the invoker has read so many calls, none of which it starts until `release`. */
function holdCalls({ invoker }, count) {
  const [read, released] = [Promise.withResolvers(), Promise.withResolvers()];
  let held = 0;
  invoker.beforeStart = () => {
    if (++held === count) read.resolve();
    return released.promise;
  };
  return { read: read.promise, release: released.resolve };
}

test("the calls that an invoker leaves behind run once, after all has stopped and it comes back renamed", async () => {
  const before = await start("renamed");
  await before.deploy("f");
  const { read } = holdCalls(before, 3);
  const ids = [await before.accept(1), await before.accept(2), await before.accept(3)];
  await read;
  await before.stop();

  const after = await start("renamed", { home: before.home, invokerId: "another" });
  expect(await Promise.all(ids.map(after.resultOf))).toEqual([1, 2, 3]);
  expect([before.runs, after.runs.sort()]).toEqual([[], [1, 2, 3]]);
});

test.for(["wiped", "cut short"])("when Kafka is %s, what an invoker held runs once, and calls go on", async (harm) => {
  const platform = await start(harm.replace(" ", "-"));
  const data = join(services.host.home, "services/kafka/data");
  const earlier = `${data}.earlier`;
  onTestFinished(() => rmSync(earlier, { recursive: true, force: true }));
  await platform.deploy("f");
  expect(await platform.resultOf(await platform.accept(1))).toBe(1);
  cpSync(data, earlier, { recursive: true });
  for (const n of [2, 3, 4]) await platform.resultOf(await platform.accept(n));
  const { read, release } = holdCalls(platform, 1);
  const held = await platform.accept(5);
  await read;

  await services.down("kafka");
  rmSync(data, { recursive: true });
  if (harm === "cut short") cpSync(earlier, data, { recursive: true });
  await services.up("kafka");
  release();
  expect(await platform.resultOf(held)).toBe(5);
  await eventually(async () => expect(await platform.accept(6)).toBeDefined());
  await eventually(() => expect(platform.runs).toEqual([1, 2, 3, 4, 5, 6]));
  expect((await platform.ingress("POST", "f", { n: 7 })).json).toEqual({ n: 7 });
});
