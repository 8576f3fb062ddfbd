import { request as httpRequest } from "node:http";
import { KIB, parseSettings, USUAL_LIMITS } from "@fireworks/core";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { soon } from "../../../test/support/soon.ts";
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
  await soon(async () =>
    expect(await ingress("POST", "f", {})).toMatchObject({ status: 429, headers: { "retry-after": "1" } }),
  );
  const asOther = { authorization: `Bearer ${key}` };
  expect((await request("PUT", "/api/v1/namespaces/_/actions/g", { exec: EXEC }, asOther)).status).toBe(200);
  slow.destroy();
  await soon(async () => expect((await ingress("POST", "f", {})).status).toBe(200));
});

const COMMON = {
  parameters: [{ key: "a", value: 1 }],
  annotations: [{ key: "b", value: 2 }],
  version: "1.0.0",
  publish: true,
};
const OPTIONS = { env: { A: "1" }, allow: [], secrets: [{ name: "KEPT" }], warmup: [{}], spares: 1 };
const ACTION = { ...COMMON, exec: { ...EXEC, main: "main" }, limits: { timeout: 1000, memory: 256 }, options: OPTIONS };
const RULE = { trigger: "t", action: "f" };
const PAGE = { limit: 1, skip: 0, count: false };
const overwrite = { overwrite: true };

/**
 * Requests that the API accepts, in an order in which each finds what it needs. A wholly random request is refused by
 * the first check that it meets. So the test spoils these in one place at a time, which reaches the checks behind that.
 */
const GOOD_REQUESTS = [
  { method: "PUT", path: "secrets/NAME", name: "S", body: "value" },
  { method: "PUT", path: "actions/NAME", name: "g", query: overwrite, body: ACTION },
  {
    method: "PUT",
    path: "actions/NAME",
    name: "s",
    query: overwrite,
    body: { exec: { kind: "sequence", components: ["/_/f"] } },
  },
  {
    method: "PUT",
    path: "packages/NAME",
    name: "q",
    query: overwrite,
    body: { binding: { namespace: "_", name: "p" } },
  },
  { method: "PUT", path: "triggers/NAME", name: "u", query: overwrite, body: COMMON },
  { method: "PUT", path: "rules/NAME", name: "r2", query: overwrite, body: RULE },
  { method: "POST", path: "actions/NAME", name: "f", query: { blocking: true, timeout: 60_000 }, body: { a: 1 } },
  { method: "POST", path: "triggers/NAME", name: "t", body: { a: 1 } },
  { method: "POST", path: "rules/NAME", name: "r", body: { status: "active" } },
  { method: "POST", path: "versions/NAME/rollback", name: "f", query: { to: "0.0.1" } },
  { method: "GET", path: "activations", query: { ...PAGE, name: "f", since: 1, upto: 2, docs: true } },
  { method: "GET", path: "actions", query: PAGE },
  { method: "GET", path: "actions/NAME", name: "f", query: { code: true } },
  { method: "GET", path: "versions/NAME", name: "f" },
  { method: "GET", path: "packages/NAME", name: "q" },
  { method: "GET", path: "triggers/NAME", name: "t" },
  { method: "GET", path: "rules/NAME", name: "r" },
  { method: "DELETE", path: "rules/NAME", name: "r" },
  { method: "DELETE", path: "triggers/NAME", name: "t" },
  { method: "DELETE", path: "packages/NAME", name: "p", query: { force: true } },
  { method: "DELETE", path: "actions/NAME", name: "f" },
  { method: "DELETE", path: "secrets/NAME", name: "KEPT", query: { force: true } },
];

/** Every place gets each of these, and some generated values too. `undefined` leaves the place out. */
const AWKWARD_VALUES = [undefined, null, "", "absent", "a/b/c/d", -1, 1.5, [], {}];
const FIELD_NAMES = ["kind", "code", "key", "value", "name", "namespace", "__proto__"];
const generatedValue = fc.oneof(
  fc.string({ unit: "grapheme" }),
  fc.jsonValue({ maxDepth: 2 }),
  fc.dictionary(fc.constantFrom(...FIELD_NAMES), fc.jsonValue({ maxDepth: 1 }), { maxKeys: 3 }),
);

/** The keys that lead to each part of `value`, at any depth. */
function placesIn(value) {
  if (typeof value !== "object") return [];
  return Object.entries(value).flatMap(([key, part]) => [[key], ...placesIn(part).map((rest) => [key, ...rest])]);
}

function withValueAt(request, place, value) {
  const copy = structuredClone(request);
  const owner = place.slice(0, -1).reduce((part, key) => part[key], copy);
  owner[place.at(-1)] = value;
  return copy;
}

function send(api, { method, path, name, query = {}, body }) {
  const asText = (value) => (typeof value === "string" ? value : JSON.stringify(value));
  const given = Object.entries(query).filter(([, value]) => value !== undefined);
  const search = new URLSearchParams(given.map(([key, value]) => [key, asText(value)]));
  const named = path.replace("NAME", () => encodeURIComponent(asText(name) ?? ""));
  return api(method, `${named}?${search}`, asText(body));
}

test("whatever a request holds, the API accepts it or names a mistake of the caller's, and logs no fault", async () => {
  const { api, deploy, logged } = await startTestPlatform();
  await deploy("f");
  await deploy("f");
  await api("PUT", "secrets/KEPT", "value");
  await api("PUT", "packages/p", {});
  await api("PUT", "triggers/t", {});
  await api("PUT", "rules/r", RULE);

  async function expectNoFault(request) {
    const { status, json, text } = await send(api, request);
    const exchange = `${JSON.stringify(request)} got ${text}`;
    expect(status, exchange).toBeLessThan(500);
    if (status >= 400) expect(json, exchange).toMatchObject({ error: expect.any(String), reason: expect.any(String) });
  }

  const examples = AWKWARD_VALUES.map((value) => [value]);
  let seed = 0;
  let newNames = 0;
  for (const good of GOOD_REQUESTS) {
    const { status, text } = await send(api, good);
    expect(status, `${good.method} ${good.path} got ${text}`).toBeLessThan(300);

    const places = placesIn(good).filter((place) => !["method", "path", "query"].includes(place.join(".")));
    for (const place of places) {
      const property = fc.asyncProperty(generatedValue, async (value) => {
        await expectNoFault(withValueAt(good, place, value));
        // An update keeps the fields that it leaves out, so only a new entity can lack one.
        if (good.method === "PUT" && value === undefined) {
          newNames += 1;
          await expectNoFault(withValueAt({ ...good, name: `new${newNames}` }, place, value));
        }
      });
      seed += 1;
      await fc.assert(property, { seed, examples, numRuns: examples.length + 4 });
    }
  }
  expect(logged).toEqual([]);
});
