import { request as httpRequest } from "node:http";
import { KIB, parseSettings, USUAL_LIMITS } from "@fireworks/core";
import * as fc from "fast-check";
import { expect, test, vi } from "vitest";
import { AS_JSON, EXEC, startTestPlatform } from "./test-platform.ts";

test("the settings name each limit in its own unit, and refuse what the platform cannot handle", () => {
  expect(parseSettings({}).limits).toEqual(USUAL_LIMITS);
  const { limits } = parseSettings({ FW_LIMIT_PAYLOAD_MB: "10", FW_LIMIT_LOG_KB: "8", FW_LIMIT_TIMEOUT_SECONDS: "30" });
  expect(limits).toMatchObject({ payloadBytes: 10_485_760, logBytes: 8192, longestTimeoutMs: 30_000 });
  expect(() => parseSettings({ FW_LIMIT_RESULT_MB: "65" })).toThrow("FW_LIMIT_RESULT_MB");
});

test("lowered limits refuse by name, and what was stored under higher ones still opens", async () => {
  const first = await startTestPlatform();
  await first.deploy("deep", { parameters: [{ key: "tree", value: [[[[[[[[1]]]]]]]] }] });
  await first.stop();
  const limits = { payloadBytes: 2 * KIB, jsonDepth: 5, codeBytes: 100, longestTimeoutMs: 5000, largestMemoryMb: 200 };
  const { deploy, put, ingress, api } = await startTestPlatform({ home: first.home, limits });
  expect((await api("GET", "actions/deep")).status).toBe(200);
  expect((await deploy("f")).limits).toMatchObject({ timeout: 5000, memory: 200 });
  const refusals = [
    await ingress("POST", "f", { text: "x".repeat(3000) }),
    await ingress("POST", "f", '{"a":[[[[[1]]]]]}', AS_JSON),
    await put("f", { exec: { ...EXEC, code: EXEC.code.repeat(4) } }),
    await put("f", { limits: { timeout: 5001 } }),
    await put("f", { limits: { memory: 201 } }),
  ];
  expect(refusals.map(({ status, json }) => `${status} ${json.error}`)).toEqual([
    "413 The body is larger than 2 KB.",
    "413 The body nests deeper than 5 levels.",
    expect.stringMatching(/^413 The code is larger/),
    "400 limits.timeout may be up to 5 s here.",
    "400 limits.memory may be up to 200 MB here.",
  ]);
});

test("slow uploads hold a bounded amount for their own namespace, and give it back", async () => {
  const limits = { heldBytes: 400 * KIB };
  const { deploy, ingress, request, controller, bearer } = await startTestPlatform({ limits });
  await deploy("f");
  const { key } = (await request("PUT", "/api/v1/tenants/other", {}, { authorization: bearer })).json;
  const headers = { authorization: bearer, "content-length": 200 * KIB };
  // The test itself cuts this upload off, which is the only error that it can meet.
  const slow = httpRequest(`${controller.url}/fn/f`, { method: "POST", headers }).on("error", () => {});
  slow.write("{");
  await vi.waitFor(async () =>
    expect(await ingress("POST", "f", {})).toMatchObject({ status: 429, headers: { "retry-after": "1" } }),
  );
  const asOther = { authorization: `Bearer ${key}` };
  expect((await request("PUT", "/api/v1/namespaces/_/actions/g", { exec: EXEC }, asOther)).status).toBe(200);
  slow.destroy();
  await vi.waitFor(async () => expect((await ingress("POST", "f", {})).status).toBe(200));
});

test("whatever a request holds, the API accepts it or names a mistake of the caller's, and logs no fault", async () => {
  const { api, deploy, logged } = await startTestPlatform();
  await deploy("f");
  const scalar = fc.oneof(
    fc.jsonValue({ maxDepth: 1 }),
    fc.constantFrom("f", "_/f", "nodejs", "sequence", "active", 256, 1.5),
  );
  const FIELDS = `exec kind code components main parameters annotations key value limits timeout memory options env allow
    secrets warmup spares version publish binding namespace name trigger action status __proto__`;
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      scalar,
      fc.array(tie("value"), { maxLength: 2 }),
      fc.dictionary(fc.constantFrom(...FIELDS.split(/\s+/)), tie("value"), { maxKeys: 4 }),
    ),
  }));
  const name = fc.oneof(fc.constantFrom("f", "g"), fc.string({ unit: "grapheme" }).map(encodeURIComponent));
  const query = fc.dictionary(
    fc.constantFrom("overwrite", "limit", "skip", "since", "docs", "timeout"),
    fc.oneof(fc.string(), fc.constant("true")),
  );
  const method = fc.constantFrom("PUT", "PUT", "POST", "GET");
  const collection = fc.constantFrom("actions", "packages", "triggers", "rules", "secrets", "activations", "versions");
  const holds = async (verb, kind, entity, search, body, hasCode) => {
    const sent = verb === "GET" ? undefined : JSON.stringify(hasCode ? { exec: EXEC, ...Object(body) } : body);
    const { status, json, text } = await api(verb, `${kind}/${entity}?${new URLSearchParams(search)}`, sent);
    expect(status, text).toBeLessThan(500);
    if (status >= 400) expect(json).toMatchObject({ error: expect.any(String), reason: expect.any(String) });
  };
  await fc.assert(fc.asyncProperty(method, collection, name, query, value, fc.boolean(), holds), {
    seed: 11,
    numRuns: 600,
  });
  expect(logged).toEqual([]);
});
