/** What was accepted is finished by the next start, and nothing of it runs twice. */
import { once } from "node:events";
import { createServer } from "node:http";
import { FwError } from "@fireworks/core";
import { expect, onTestFinished, test, vi } from "vitest";
import { soon } from "../../../test/support/soon.ts";
import { outcome } from "./scripted-invoker.ts";
import { startTestPlatform } from "./test-platform.ts";

const never = () => new Promise(() => {});
const inputsOf = ({ invoker }) => invoker.received("invoke").map(({ input }) => JSON.parse(input));
const countUp = async ({ input }) => outcome({ result: JSON.stringify({ n: JSON.parse(input).n + 1 }) });

const recordOf = ({ api }, id) =>
  soon(async () => {
    const { status, json } = await api("GET", `activations/${id}`);
    expect(status).toBe(200);
    return json;
  });

/** Starts a sequence of three steps, and stops the platform while the second waits for a clone. */
async function leaveSequence(steps) {
  const platform = await startTestPlatform();
  const { api, deploy, invoker } = platform;
  await api("PUT", "packages/shop", {});
  await api("PUT", "packages/mine", {
    binding: { namespace: "_", name: "shop" },
    parameters: [{ key: "k", value: 1 }],
  });
  for (const name of ["step", "shop/step"]) await deploy(name);
  await deploy("thrice", { exec: { kind: "sequence", components: steps } });
  const secondWaits = Promise.withResolvers();
  invoker.onCall = countUp;
  invoker.beforeStart = async ({ input }) => {
    if (JSON.parse(input).n === 0) return;
    secondWaits.resolve();
    await never();
  };
  const { activationId } = (await api("POST", "actions/thrice", { n: 0 })).json;
  await secondWaits.promise;
  // The first step's record is swept meanwhile.
  await platform.store.activations.removeAll("guest");
  await platform.stop();
  expect(inputsOf(platform)).toEqual([{ n: 0 }]);
  return { home: platform.home, activationId };
}

test("an asynchronous sequence goes on from the step that it had reached, and leaves nothing behind", async () => {
  const { home, activationId } = await leaveSequence(["/_/step", "/_/step", "/_/mine/step"]);
  const platform = await startTestPlatform({ home, onCall: countUp });
  const { response, logs } = await recordOf(platform, activationId);
  expect([response.result, inputsOf(platform)]).toEqual([{ n: 3 }, [{ n: 1 }, { k: 1, n: 2 }]]);
  const steps = await Promise.all(logs.slice(1).map((id) => recordOf(platform, id)));
  expect(steps).toMatchObject([2, 3].map((n) => ({ cause: activationId, response: { result: { n } } })));
  await soon(async () => expect(await platform.store.delivery.notes("")).toEqual({}));
});

test("an asynchronous sequence waits out an outage between its steps", async () => {
  const platform = await startTestPlatform({ onCall: countUp });
  await platform.deploy("step");
  await platform.deploy("twice", { exec: { kind: "sequence", components: ["/_/step", "/_/step"] } });
  platform.invoker.onCall = (call) => {
    platform.invoker.onCall = countUp;
    vi.spyOn(platform.bus.toInvokers, "publish").mockRejectedValueOnce(new FwError("SERVICE_UNREACHABLE", "Away."));
    return countUp(call);
  };
  const { activationId } = (await platform.api("POST", "actions/twice", { n: 0 })).json;
  expect((await recordOf(platform, activationId)).response.result).toEqual({ n: 2 });
  expect(inputsOf(platform)).toEqual([{ n: 0 }, { n: 1 }]);
});

test("a reply waits until its record is stored", async () => {
  const { store, api, deploy } = await startTestPlatform();
  await deploy("step");
  await deploy("one", { exec: { kind: "sequence", components: ["/_/step"] } });
  const stored = [];
  const put = store.activations.put.bind(store.activations);
  vi.spyOn(store.activations, "put").mockImplementation(async (record) => {
    await new Promise((resolve) => setTimeout(resolve, 50));
    await put(record);
    stored.push(record.activationId);
  });
  for (const name of ["step", "one"]) {
    const { activationId } = (await api("POST", `actions/${name}?blocking=true`)).json;
    expect(stored).toContain(activationId);
  }
});

/** A stand-in for a user's CouchDB, whose changes hold documents of these sizes. */
async function changesServer(documentBytes) {
  const changes = documentBytes.map((bytes, index) => ({
    seq: index + 1,
    id: `doc${index}`,
    changes: [{ rev: "1-a" }],
    doc: { text: "x".repeat(bytes) },
  }));
  const server = createServer(({ url }, response) => {
    const query = new URL(url, "http://any").searchParams;
    const since = query.get("since") === "now" ? changes.length : Number(query.get("since"));
    const results = changes.slice(since, since + Number(query.get("limit")));
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ results, last_seq: since + results.length }));
  });
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server.address().port;
}

async function followChanges({ api, deploy, request, bearer }, documentBytes) {
  const port = await changesServer(documentBytes);
  await request("PUT", "/api/v1/tenants/guest?overwrite=true", { allow: [`host:${port}`] }, { authorization: bearer });
  await deploy("target");
  await api("PUT", "triggers/t", {});
  await api("PUT", "rules/r", { trigger: "/_/t", action: "/_/target" });
  const feed = { lifecycleEvent: "CREATE", triggerName: "/_/t", since: 0, dbname: "db" };
  const path = "/api/v1/namespaces/whisk.system/actions/couchdb/changes?blocking=true";
  const made = await request(
    "POST",
    path,
    { ...feed, url: `http://host.fw.internal:${port}` },
    { authorization: bearer },
  );
  expect(made.status, made.text).toBe(200);
}

const idsOf = (platform) => inputsOf(platform).map(({ id }) => id);

test("a feed's event that could not be started is fired by the next start", async () => {
  const before = await startTestPlatform();
  const publish = before.bus.toInvokers.publish;
  const refused = Promise.withResolvers();
  vi.spyOn(before.bus.toInvokers, "publish").mockImplementation(async (topic, message) => {
    if (message.type !== "invoke") return publish(topic, message);
    refused.resolve();
    throw new FwError("SERVICE_UNREACHABLE", "Away.");
  });
  await followChanges(before, [1, 1]);
  await refused.promise;
  await before.stop();
  const after = await startTestPlatform({ home: before.home });
  await soon(() => expect(idsOf(after)).toEqual(["doc0", "doc1"]));
});

test("a feed's event that was started and not marked as fired does not run again", async () => {
  const before = await startTestPlatform();
  vi.spyOn(before.store.delivery, "claim").mockRejectedValue(new Error("The process has ended."));
  await followChanges(before, [1, 1]);
  await soon(() => expect(before.store.delivery.claim.mock.calls.length).toBeGreaterThan(1));
  await before.stop();
  const after = await startTestPlatform({ home: before.home });
  await soon(() => expect(idsOf(after)).toContain("doc1"));
  expect([idsOf(before), idsOf(after)]).toEqual([["doc0"], ["doc1"]]);
});

test("a feed gets past changes that do not fit in one reply", async () => {
  const platform = await startTestPlatform({ onCall: async () => outcome() });
  await followChanges(platform, Array(4).fill(5 * 2 ** 20));
  await soon(() => expect(platform.invoker.received("invoke")).toHaveLength(4));
  expect(idsOf(platform)).toEqual(["doc0", "doc1", "doc2", "doc3"]);
});
