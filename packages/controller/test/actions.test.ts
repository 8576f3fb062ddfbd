import { FwError } from "@fireworks/core";
import * as fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { soon } from "../../../test/support/soon.ts";
import { EXEC, startTestPlatform } from "./test-platform.ts";

const NDJSON = { accept: "application/x-ndjson" };
const linesOf = (reply) => reply.text.trimEnd().split("\n").map(JSON.parse);
const builtIds = (invoker) => invoker.received("build").map(({ version }) => version.id);
const retiredIds = (invoker) => invoker.received("retire").map(({ versionId }) => versionId);
const pairs = (object) => Object.entries(object).map(([key, value]) => ({ key, value }));
const refuse = () => Promise.reject(new FwError("BAD_SOURCE", "f.js:3: Unexpected token"));

test("the API needs a key of the namespace, and answers in OpenWhisk's error shape", async () => {
  const { request, api, basic } = await startTestPlatform();
  const get = (path, authorization = basic) => request("GET", path, undefined, { authorization });
  for (const path of [
    "status",
    "namespaces",
    "namespaces/_/actions",
    "namespaces/_/activations",
    "namespaces/_/secrets",
  ]) {
    expect((await get(`/api/v1/${path}`, "Basic YTpi")).status).toBe(401);
    expect((await get(`/api/v1/${path}`)).status).toBe(200);
  }
  expect((await get("/api/v1/namespaces/other/actions")).status).toBe(403);
  expect((await get("/api/v1/namespaces/guest/actions")).json).toEqual([]);
  for (const path of ["/healthz", "/api/v1"]) expect((await get(path, "")).status).toBe(200);
  for (const path of ["actions/absent", "nothing/here"]) {
    expect(await api("GET", path)).toMatchObject({
      status: 404,
      json: { error: expect.any(String), code: expect.any(String) },
    });
  }
});

describe("PUT", () => {
  test("stores the code, builds it, and describes the action", async () => {
    const { deploy, api, invoker, store } = await startTestPlatform();
    const parameters = [...pairs({ a: 1 }), { key: "MODE", value: "fast", init: true }];
    const action = await deploy("f", { parameters, limits: { timeout: 5000, memory: 128 } });
    expect(action).toMatchObject({
      namespace: "guest",
      name: "f",
      version: "0.0.1",
      publish: false,
      parameters,
      exec: { kind: "nodejs:24", binary: false },
      limits: { timeout: 5000, memory: 192 },
      annotations: pairs({ "provide-api-key": false, exec: "nodejs:24" }),
      report: { snapshot: { stage: "post-jit" }, warnings: [expect.stringContaining("raised to 192 MB")] },
    });
    const [{ version }] = invoker.received("build");
    expect(version).toMatchObject({ parameters: '{"a":1}', env: { MODE: "fast" }, warmup: { samples: ["{}"] } });
    expect((await store.releases.getLive("guest", "f")).version).toEqual(version);
    expect((await api("GET", "actions/f")).json.exec.code).toBe(EXEC.code);
    expect((await api("GET", "actions/f?code=false")).json.exec.code).toBeUndefined();
    expect((await api("PUT", "actions/f?overwrite=false", { exec: EXEC })).status).toBe(409);
  });

  test("knows a zip from source that happens to be base64", async () => {
    const { deploy, api } = await startTestPlatform();
    for (const [code, binary] of [
      [btoa("PK\x03\x04rest"), true],
      ["pass", false],
    ]) {
      await deploy("f", { exec: { kind: "python:3.7", code } });
      expect((await api("GET", "actions/f")).json.exec).toEqual({ kind: "python:3.7", code, binary });
    }
  });

  test("keeps what an update omits, replaces parameters and merges annotations", async () => {
    const { deploy, api } = await startTestPlatform();
    const kept = { limits: { timeout: 5000 }, options: { public: true } };
    await deploy("f", { ...kept, parameters: pairs({ a: 1 }), annotations: pairs({ x: 1, y: 2 }) });
    const update = { parameters: pairs({ b: 2 }), annotations: pairs({ z: 3 }), delAnnotations: ["x"] };
    await deploy("f", { exec: undefined, ...update });
    const { json } = await api("GET", "actions/f");
    expect(json).toMatchObject({ ...kept, version: "0.0.2", exec: { code: EXEC.code }, parameters: update.parameters });
    expect(json.annotations.map(({ key }) => key).sort()).toEqual(["exec", "provide-api-key", "y", "z"]);
  });

  test("keeps the spelling of users' numbers, across a restart", async () => {
    const first = await startTestPlatform();
    const fields = '"parameters":[{"key":"a","value":1.0}],"limits":{"memory":256.0},"options":{"warmup":[{"n":1e30}]}';
    expect((await first.api("PUT", "actions/f", `{"exec":${JSON.stringify(EXEC)},${fields}}`)).status).toBe(200);
    expect(first.invoker.received("build")[0].version.warmup.samples).toEqual(['{"n":1e30}']);
    await first.stop();
    const { api, ingress } = await startTestPlatform({ home: first.home });
    expect((await api("GET", "actions/f")).text).toContain('"value":1.0');
    expect((await ingress("GET", "f")).text).toBe('{"a":1.0}');
  });

  test("names the field that it refuses, and builds nothing", async () => {
    const { put, invoker } = await startTestPlatform();
    const faults = [
      [{ exec: undefined }, "exec.kind"],
      [{ exec: { kind: "java:8", code: "x" } }, "exec.kind"],
      [{ exec: { ...EXEC, code: "" } }, "empty"],
      [{ exec: { ...EXEC, binary: true } }, "not base64"],
      [{ exec: { ...EXEC, fileName: "../up.js" } }, "exec.fileName"],
      [{ limits: { timeout: 900_001 } }, "limits.timeout"],
      [{ options: { publik: true } }, "publik"],
      [{ options: { allow: ["host:0"] } }, "not an allow rule"],
      [{ options: { env: { "A-B": "1" } } }, "A-B: must be letters"],
      [{ options: { env: { T: "1" }, secrets: [{ name: "T" }] } }, "both as a variable and as a secret"],
      [{ options: { secrets: [{ name: "ABSENT" }] } }, "The secret ABSENT is not set"],
    ];
    for (const [fields, cause] of faults) {
      expect(await put("f", fields)).toMatchObject({ status: 400, json: { error: expect.stringContaining(cause) } });
    }
    expect((await put("a%3Fb")).status).toBe(400);
    expect(invoker.messages).toEqual([]);
  });

  test("never blames itself for a body of any shape", async () => {
    const { put, logged } = await startTestPlatform();
    const nested = {
      exec: ["kind", "code", "main", "fileName"],
      limits: ["memory"],
      options: ["env", "secrets", "warmup", "spares"],
    };
    const paths = ["parameters", "annotations", "version", ...Object.keys(nested)].map((field) => [field]);
    for (const [field, keys] of Object.entries(nested)) paths.push(...keys.map((key) => [field, key]));
    const statuses = new Set();
    const property = fc.asyncProperty(
      fc.constantFrom(...paths),
      fc.jsonValue({ maxDepth: 2 }),
      async ([field, key], value) => {
        const reply = await put("f", { [field]: key ? { ...(field === "exec" && EXEC), [key]: value } : value });
        statuses.add(reply.status);
      },
    );
    await fc.assert(property, { seed: 7, numRuns: 100 });
    expect(statuses).toEqual(new Set([200, 400]));
    expect(logged).toEqual([]);
  });

  test("streams progress to a client that asks", async () => {
    const { put, invoker } = await startTestPlatform();
    expect(linesOf(await put("f", {}, NDJSON))).toMatchObject([
      { type: "progress", stage: "load" },
      { type: "progress", stage: "load", ms: 12 },
      { type: "done", action: { name: "f" } },
    ]);
    invoker.onBuild = refuse;
    expect(linesOf(await put("f", {}, NDJSON)).at(-1)).toMatchObject({
      type: "failed",
      failure: { code: "BAD_SOURCE" },
    });
  });
});

describe("the live version", () => {
  test("serves during a build, stays if it fails, and is retired if it succeeds", async () => {
    const { deploy, put, ingress, invoker } = await startTestPlatform();
    const serving = async () => (await ingress("GET", "f")).json.v;
    await deploy("f", { parameters: pairs({ v: 1 }) });
    invoker.onBuild = refuse;
    expect(await put("f")).toMatchObject({ status: 400, json: { error: "f.js:3: Unexpected token" } });

    const during = [];
    invoker.onBuild = async () => during.push(await serving());
    expect((await deploy("f", { parameters: pairs({ v: 2 }) })).version).toBe("0.0.2");
    expect([during, await serving()]).toEqual([[1], 2]);
    const [first, failed] = builtIds(invoker);
    expect(retiredIds(invoker)).toEqual([failed, first]);
  });

  test("stays if the new one cannot be stored, or its build never answers", async () => {
    const { deploy, put, api, invoker, store } = await startTestPlatform({ patience: { buildMs: 50 } });
    await deploy("f");
    vi.spyOn(store.releases, "makeLive").mockRejectedValueOnce(new Error("database or disk is full"));
    expect(await put("f")).toMatchObject({ status: 507, json: { reason: "DISK_FULL" } });
    invoker.onBuild = () => new Promise(() => {});
    expect((await put("f")).json.reason).toBe("DEADLINE_PASSED");
    expect((await api("GET", "actions/f")).json.version).toBe("0.0.1");
    expect(retiredIds(invoker)).toEqual(builtIds(invoker).slice(1));
  });

  test("changes one deploy at a time, without holding up other names", async () => {
    const { deploy, invoker } = await startTestPlatform();
    const gate = Promise.withResolvers();
    invoker.onBuild = async ({ name }) => name === "f" && gate.promise;
    const deploys = Promise.all([deploy("f"), deploy("f"), deploy("f")]);
    await soon(() => expect(builtIds(invoker)).toHaveLength(1));
    await deploy("other");
    expect(builtIds(invoker)).toHaveLength(2);
    gate.resolve();
    expect((await deploys).map(({ version }) => version).sort()).toEqual(["0.0.1", "0.0.2", "0.0.3"]);
  });

  test("rolls back to the one that it replaced, once that has built", async () => {
    const { deploy, api, ingress, invoker } = await startTestPlatform();
    const rollBack = (query = "") => api("POST", `versions/f/rollback${query}`);
    await deploy("f", { parameters: pairs({ v: 1 }) });
    expect((await rollBack()).status).toBe(409);
    await deploy("f", { parameters: pairs({ v: 2 }) });
    expect((await rollBack()).json.version).toBe("0.0.1");
    const [first, second, again] = builtIds(invoker);
    expect([again, retiredIds(invoker)]).toEqual([first, [first, second]]);

    expect((await deploy("f")).version).toBe("0.0.3");
    expect((await rollBack()).json.version).toBe("0.0.1");
    expect((await rollBack("?to=9.9.9")).status).toBe(404);
    await rollBack("?to=0.0.2");
    invoker.onBuild = refuse;
    expect((await rollBack()).status).toBe(400);
    expect((await ingress("GET", "f")).json).toEqual({ v: 2 });
    const versions = (await api("GET", "versions/f")).json;
    expect(versions.map(({ live, wentLive }) => [live, wentLive.length])).toEqual([
      [false, 1],
      [true, 2],
      [false, 3],
    ]);
  });

  test("is retired by DELETE, after which the name starts afresh", async () => {
    const { deploy, api, ingress, invoker } = await startTestPlatform();
    for (const name of ["f", "g", "f"]) await deploy(name);
    expect((await api("GET", "actions?limit=1&skip=1")).json).toMatchObject([{ name: "g" }]);
    expect((await api("DELETE", "actions/f")).json.version).toBe("0.0.2");
    expect(retiredIds(invoker).slice(-2).sort()).toEqual(builtIds(invoker).toSpliced(1, 1).sort());
    expect([(await ingress("GET", "f")).status, (await api("DELETE", "actions/f")).status]).toEqual([404, 404]);
    expect((await api("GET", "actions?count=true")).json).toEqual({ actions: 1 });
    expect((await deploy("f")).version).toBe("0.0.1");
  });
});

test("a secret goes in, and comes out only to the invoker, through the store", async () => {
  const { api, deploy, ingress, store, invoker, logged } = await startTestPlatform({ logLevel: "trace" });
  const replies = [await api("PUT", "secrets/TOKEN", "first-7f3a9c51")];
  await deploy("f", { options: { secrets: [{ name: "TOKEN" }] } });
  replies.push(await ingress("GET", "f"), await api("GET", "actions/f"), await api("GET", "secrets"));
  expect(replies.at(-1).json).toMatchObject([{ name: "TOKEN", usedBy: ["f"] }]);
  expect(JSON.stringify([replies.map(({ text }) => text), invoker.messages, logged])).not.toContain("7f3a9c51");
  expect(await store.secrets.reveal("guest", ["TOKEN"])).toEqual({ TOKEN: "first-7f3a9c51" });

  for (const value of ["", "a\0b", Buffer.from([255])]) {
    expect((await api("PUT", "secrets/TOKEN", value)).status).toBe(400);
  }
  expect((await api("PUT", "secrets/TOKEN", "x".repeat(70_000))).status).toBe(413);
  const statuses = [];
  for (const query of ["", "?force=true", "?force=true"]) {
    statuses.push((await api("DELETE", `secrets/TOKEN${query}`)).status);
  }
  expect(statuses).toEqual([409, 200, 404]);
});
