import { once } from "node:events";
import { createServer } from "node:http";
import { tenantOf } from "@fireworks/core";
import openwhisk from "openwhisk";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { soon } from "../../../test/support/soon.ts";
import { ALARMS } from "../src/feeds/alarms.ts";
import { checkedAddress } from "../src/feeds/reach.ts";
import { outcome } from "./scripted-invoker.ts";
import { EXEC, startTestPlatform } from "./test-platform.ts";

const HOUR_MS = 3_600_000;

const pairs = (values) => Object.entries(values).map(([key, value]) => ({ key, value }));
const statusOf = (promise) =>
  promise.then(
    () => 200,
    ({ statusCode }) => statusCode,
  );

/** OpenWhisk's own client, on a platform whose functions return their input. */
async function open(options) {
  const platform = await startTestPlatform(options);
  const clientOf = (api_key) => {
    const client = openwhisk({ apihost: platform.controller.url, api_key });
    const create = (name, more) => client.actions.update({ name, action: EXEC.code, kind: "nodejs:10", ...more });
    const call = (name, params = {}) => client.actions.invoke({ name, params, blocking: true, result: true });
    return { ...client, create, call, sequence: (name, sequence) => client.actions.update({ name, sequence }) };
  };
  const putTenant = async (name, grants = {}) =>
    (
      await platform.request("PUT", `/api/v1/tenants/${name}?overwrite=true`, grants, {
        authorization: platform.bearer,
      })
    ).json;
  return {
    ...platform,
    ow: clientOf(platform.controller.key),
    putTenant,
    tenant: async (...args) => clientOf((await putTenant(...args)).key),
  };
}

describe("packages", () => {
  test("parameters merge from package to call, through a binding, unless they are final", async () => {
    const { ow } = await open();
    await ow.packages.create({ name: "shop", package: { parameters: pairs({ a: 1, b: 1, c: 1, d: 1 }) } });
    await ow.create("shop/echo", { params: { c: 3, d: 3 } });
    await ow.packages.create({
      name: "mine",
      package: { binding: { namespace: "_", name: "shop" }, parameters: pairs({ b: 2, c: 2 }) },
    });
    expect(await ow.call("mine/echo", { d: 4 })).toEqual({ a: 1, b: 2, c: 3, d: 4 });
    expect(await ow.packages.get("mine")).toMatchObject({
      binding: { namespace: "guest", name: "shop" },
      actions: [{ name: "echo" }],
    });
    expect(await ow.actions.list()).toMatchObject([{ namespace: "guest/shop", name: "echo" }]);
    expect((await ow.activations.list())[0]).toMatchObject({
      name: "echo",
      annotations: expect.arrayContaining(pairs({ path: "guest/shop/echo", binding: "guest/mine" })),
    });
    await ow.create("shop/echo", { annotations: { final: true } });
    expect([await statusOf(ow.call("shop/echo", { a: 9 })), await statusOf(ow.call("shop/echo", { z: 9 }))]).toEqual([
      400, 200,
    ]);
  });

  test("misuse gets OpenWhisk's statuses", async () => {
    const { ow, api } = await open();
    const bind = (name, to) => ow.packages.update({ name, package: { binding: { namespace: "_", name: to } } });
    await ow.packages.create("shop");
    await ow.create("shop/a");
    await bind("mine", "shop");
    const attempts = [
      [409, () => ow.packages.create("shop")],
      [409, () => ow.triggers.update("shop")],
      [409, () => ow.packages.delete("shop")],
      [409, () => bind("shop", "shop")],
      [400, () => bind("other", "absent")],
      [400, () => bind("other", "mine")],
      [400, () => ow.create("mine/b")],
      [400, () => ow.packages.create("default")],
      [404, () => ow.create("absent/b")],
    ];
    for (const [status, attempt] of attempts) expect(await statusOf(attempt()), String(attempt)).toBe(status);
    expect((await api("GET", "actions/shop/")).json).toMatchObject([{ name: "a" }]);
    expect([(await api("DELETE", "packages/shop?force=true")).status, await ow.actions.list()]).toEqual([200, []]);
  });
});

describe("sequences", () => {
  test("nest, pass results on, stop at a failure, and have a record that names their steps", async () => {
    const { ow, invoker } = await open();
    invoker.onCall = async ({ input }) => {
      const { n } = JSON.parse(input);
      return outcome(
        n === 200 ? { status: "application error", result: '{"error":"enough"}' } : { result: `{"n":${n + 1}}` },
      );
    };
    await ow.create("next");
    await ow.sequence("ten", Array(10).fill("/_/next"));
    await ow.sequence("hundred", Array(10).fill("/_/ten"));
    const record = await ow.actions.invoke({ name: "hundred", params: { n: 0 }, blocking: true });
    expect([record.response.result, record.logs.length, record.duration]).toEqual([{ n: 100 }, 100, 500]);
    expect(await ow.activations.get(record.logs[0])).toMatchObject({ cause: record.activationId });
    const { statusCode, error } = await ow.call("hundred", { n: 198 }).catch((thrown) => thrown);
    expect([statusCode, error.response.result, error.logs.length]).toEqual([502, { error: "enough" }, 3]);

    for (const steps of [["/_/absent"], ["/_/hundred"], Array(501).fill("/_/next")])
      expect(await statusOf(ow.sequence("ten", steps))).toBe(400);
  });

  test("one with a waiting caller that a killed controller left is recorded as failed", async () => {
    const { ow, store } = await open({ lostMs: 50 });
    const facts = { activationId: "a".repeat(32), namespace: "guest", name: "s", version: "0.0.1", kind: "sequence" };
    const note = {
      controllerId: "gone",
      process: "",
      facts: { ...facts, timeoutMs: 0, memoryMb: 0, acceptedAt: 1, attempts: 1 },
    };
    await store.delivery.setNote(`open/${facts.activationId}`, JSON.stringify(note));
    await soon(async () => expect((await ow.activations.get(facts.activationId)).failure.code).toBe("CONTROLLER_LOST"));
  });
});

describe("triggers", () => {
  async function withRule(options) {
    const platform = await open(options);
    await platform.ow.create("target");
    await platform.ow.triggers.create({ name: "t", trigger: { parameters: pairs({ a: 1, b: 1 }) } });
    await platform.ow.rules.create({ name: "r", trigger: "t", action: "target" });
    return { ...platform, inputs: () => platform.invoker.received("invoke").map(({ input }) => JSON.parse(input)) };
  }

  test("fire their active rules, with the payload over their parameters and without the key", async () => {
    const { ow, inputs, api } = await withRule();
    const { activationId } = await ow.triggers.invoke({ name: "t", params: { b: 2 } });
    await soon(() => expect(inputs()).toMatchObject([{ a: 1, b: 2, __ow_headers: { host: expect.any(String) } }]));
    expect(inputs()[0].__ow_headers.authorization).toBeUndefined();
    const firing = await ow.activations.get(activationId);
    expect([firing.end, JSON.parse(firing.logs[0])]).toMatchObject([
      undefined,
      { rule: "guest/r", action: "guest/target", success: true },
    ]);
    await ow.rules.disable({ name: "r" });
    expect((await ow.triggers.get("t")).rules).toEqual({
      "guest/r": { action: { path: "guest", name: "target" }, status: "inactive" },
    });
    expect((await api("POST", "triggers/t")).status).toBe(204);
  });

  test("an alarm that came due while the platform was down fires once, and then deletes itself", async () => {
    const feed = { name: "/whisk.system/alarms/once", trigger: "t" };
    const date = Date.now() + HOUR_MS;
    const before = await withRule();
    await before.ow.feeds.create({ ...feed, params: { date, trigger_payload: { c: 3 }, deleteAfterFire: "rules" } });
    await before.stop();
    expect(before.inputs()).toEqual([]);

    // The clock passes the alarm's date while nothing runs, however fast or slow this machine is.
    onTestFinished(() => void vi.useRealTimers());
    vi.setSystemTime(date + HOUR_MS);
    const { ow, invoker } = await open({ home: before.home });
    await soon(async () => {
      expect(await ow.triggers.list()).toEqual([]);
      expect(await ow.rules.list()).toEqual([]);
      await expect(ow.feeds.get(feed)).rejects.toMatchObject({ statusCode: 502 });
    });
    // Calls reach the invoker in order, so a second firing would arrive before this one does.
    await ow.call("target", { isLast: true });
    const inputs = invoker.received("invoke").map(({ input }) => JSON.parse(input));
    expect(inputs).toEqual([{ a: 1, b: 1, c: 3 }, { isLast: true }]);
  });

  test("a repeating alarm fires once for all the times that it missed", async () => {
    const updated = Date.now() - 2 * HOUR_MS;
    const config = { minutes: 1, stopDate: updated + HOUR_MS };
    const events = ALARMS.interval.events({ config, updated }, String(updated), {});
    expect(await Array.fromAsync(events)).toHaveLength(1);
  });

  test("a feed is checked, read back and deleted through its action", async () => {
    const { ow, inputs } = await withRule();
    const feed = (name, params) => ({ name: `/whisk.system/alarms/${name}`, trigger: "t", params });
    const refusals = [
      feed("alarm", { cron: "often" }),
      feed("alarm", { cron: "* * * * *", timezone: "Mars" }),
      feed("once", { date: 1 }),
      feed("interval", { minutes: 0 }),
    ];
    for (const refused of refusals) expect(await statusOf(ow.feeds.create(refused))).toBe(502);
    await ow.feeds.create(feed("alarm", { cron: "* * * * * *" }));
    await soon(() => expect(inputs().length).toBeGreaterThan(1));
    expect((await ow.feeds.get(feed("alarm"))).response.result.config).toEqual({
      cron: "* * * * * *",
      namespace: "guest",
      name: "t",
    });
    await ow.feeds.delete(feed("alarm"));
    expect(await statusOf(ow.feeds.get(feed("alarm")))).toBe(502);
  });
});

describe("namespaces", () => {
  test("see and call only what another has shared, and keep their own records", async () => {
    const { ow, tenant, request, putTenant } = await open();
    for (const [name, publish] of [
      ["open", true],
      ["closed", false],
    ]) {
      await ow.packages.create({ name, package: { publish } });
      await ow.create(`${name}/f`);
    }
    await ow.create("own");
    const other = await tenant("other");
    const attempts = [
      ...["own", "absent", "closed/f"].flatMap((name) => [
        other.call(`/guest/${name}`),
        other.actions.get(`/guest/${name}`),
      ]),
      other.create("/guest/open/g"),
      other.actions.list({ namespace: "guest" }),
      other.sequence("s", ["/guest/closed/f"]),
      other.packages.create({ name: "b", package: { binding: { namespace: "guest", name: "closed" } } }),
    ];
    expect(await Promise.all(attempts.map(statusOf))).toEqual(attempts.map(() => 403));
    expect(await other.call("/guest/open/f", { n: 1 })).toEqual({ n: 1 });
    expect([(await other.activations.list()).length, await ow.activations.list()]).toEqual([1, []]);
    expect(await other.packages.list({ namespace: "guest" })).toMatchObject([{ name: "open" }]);

    const { key } = await putTenant("other", { newKey: true });
    expect([
      await statusOf(other.actions.list()),
      (await request("GET", "/api/v1/tenants", undefined, { authorization: `Bearer ${key}` })).status,
    ]).toEqual([401, 403]);
  });

  test("inherit nothing from a deleted one of their name, not even what its calls do afterwards", async () => {
    const { tenant, request, bearer, invoker, store } = await open();
    const asOperator = (method, path) => request(method, path, undefined, { authorization: bearer });
    const old = await tenant("acme");
    await old.create("f");
    await old.sequence("s", ["/_/f", "/_/f"]);
    await old.call("f");
    await store.delivery.setNote("run/acme/r", "{}");
    const running = Promise.withResolvers();
    invoker.onCall = () => running.promise;
    const { activationId } = await old.actions.invoke("s");
    await soon(() => expect(invoker.received("invoke")).toHaveLength(2));

    await asOperator("DELETE", "/api/v1/tenants/acme?force=true");
    expect(await store.activations.count({ namespace: "acme" })).toBe(0);
    const heir = await tenant("acme");
    running.resolve(outcome());
    await soon(async () => expect((await store.activations.get("acme", activationId)).failure).toBeDefined());
    expect(invoker.received("invoke")).toHaveLength(2);
    expect([await heir.activations.list(), await statusOf(heir.activations.get(activationId))]).toEqual([[], 404]);
    expect(await store.delivery.notes("run/")).toEqual({});
    expect((await asOperator("GET", "/metrics")).text).toMatch(/^(?![\s\S]*acme)[\s\S]*fw_calls_total/);

    await heir.create("f");
    const [first, second] = invoker.received("build").map(({ version }) => tenantOf(version));
    expect(second).not.toBe(first);
  });

  test("are held to their limits, and reach only what they were granted", async () => {
    const { tenant, putTenant, request, invoker } = await open();
    const other = await tenant("other", { callsPerMinute: 2, allow: ["host:81"] });
    await other.create("f");
    expect(invoker.received("build")[0].version.allow).toEqual(["host:81"]);
    expect(await Promise.all([1, 2, 3, 4, 5].map(() => statusOf(other.call("f"))))).toContain(429);
    const headers = { authorization: `Bearer ${(await putTenant("other")).key}` };
    expect(
      (await request("PUT", "/api/v1/namespaces/_/actions/g", { exec: EXEC, options: { allow: ["host:82"] } }, headers))
        .status,
    ).toBe(403);
  });

  test("get no way round those rules from a built-in action", async () => {
    const { tenant, putTenant } = await open();
    const paths = [];
    const server = createServer(
      ({ url }, response) => paths.push(url) && response.setHeader("content-type", "application/json").end('{"n":1}'),
    );
    onTestFinished(() => void server.close().closeAllConnections());
    await once(server.listen(0, "127.0.0.1"), "listening");
    const { port } = server.address();
    const other = await tenant("other");
    const read = (host) =>
      other.call("/whisk.system/couchdb/read", { url: `http://${host}:${port}`, dbname: "db", id: "a/b" });
    await expect(read("host.fw.internal")).rejects.toThrow("may not reach");
    await putTenant("other", { allow: [`host:${port}`] });
    await expect(read("127.0.0.1")).rejects.toThrow("may not reach");
    expect([await read("host.fw.internal"), paths]).toEqual([{ n: 1 }, ["/db/a%2Fb"]]);
  });

  test("the rules for feeds are a guest's", async () => {
    const reaches = (host, allow = []) =>
      checkedAddress(new URL(`http://${host}`), { egress: "public", allow }).then(
        () => true,
        (error) => error.code,
      );
    const everything = ["0.0.0.0/0"];
    expect([await reaches("203.0.113.9"), await reaches("10.9.0.1:81", ["10.9.0.0/24:81"])]).toEqual([true, true]);
    const refused = [
      ["10.9.0.1"],
      ["10.9.0.1", ["10.9.0.0/24:81"]],
      ...["localhost", "2130706433", "169.254.10.10", "198.18.0.2"].map((host) => [host, everything]),
    ];
    for (const args of refused) expect(await reaches(...args), String(args)).toBe("FORBIDDEN");
    expect(await reaches("[::1]")).toBe("BAD_REQUEST");
  });
});

describe("web actions", () => {
  async function withWebAction(annotations = {}) {
    const platform = await open();
    await platform.ow.create("w", {
      params: { bound: 1 },
      annotations: { "web-export": true, final: true, ...annotations },
    });
    const web = (method, rest, ...more) => platform.request(method, `/api/v1/web/guest/default/w${rest}`, ...more);
    const rendering = (result, rest, status = "success") => {
      platform.invoker.onCall = async () => outcome({ status, result: JSON.stringify(result) });
      return web("GET", rest);
    };
    return { ...platform, web, rendering };
  }

  test("get the request as arguments, and refuse reserved and final ones", async () => {
    const { web, ow, request } = await withWebAction();
    const reply = await web("POST", ".json/a/b?q=1&both=query", { both: "body" });
    expect(reply.json).toMatchObject({ bound: 1, q: "1", both: "body", __ow_method: "post", __ow_path: "/a/b" });
    expect(reply.headers["access-control-allow-origin"]).toBe("*");
    expect((await web("PUT", ".json", Buffer.from([255]), { "content-type": "image/png" })).json.__ow_body).toBe(
      "/w==",
    );
    await ow.create("private");
    const statuses = [
      web("GET", "?bound=2"),
      web("GET", "?__ow_user=x"),
      web("OPTIONS", ""),
      request("GET", "/api/v1/web/guest/default/private"),
    ];
    expect((await Promise.all(statuses)).map(({ status }) => status)).toEqual([400, 400, 200, 404]);
  });

  test("may be raw, and may want a secret", async () => {
    const { web } = await withWebAction({ "raw-http": true, "require-whisk-auth": 1234 });
    expect((await web("POST", ".json", {}, { "x-require-whisk-auth": "123" })).status).toBe(401);
    expect((await web("POST", ".json?q=1", {}, { "x-require-whisk-auth": "1234" })).json).toMatchObject({
      __ow_query: "q=1",
      __ow_body: btoa("{}"),
    });
  });

  test("render by their extension", async () => {
    const { rendering } = await withWebAction();
    const cases = [
      [{ a: 1 }, "", [204, ""]],
      [{ statusCode: "201", body: "hi" }, ".http", [201, "hi"]],
      [{ headers: { "content-type": "image/png" }, body: btoa("png") }, "", [200, "png"]],
      [{ text: [1] }, ".text", [200, "[1]"]],
      [{ html: "<p>" }, ".html", [200, "<p>"]],
      [{ error: { statusCode: 404, body: "gone" } }, "", [404, "gone"], "application error"],
      [{}, ".text", [404, expect.stringContaining("has no")]],
      [{ error: "a secret trace" }, "", [400, expect.not.stringContaining("secret")], "action developer error"],
    ];
    for (const [result, rest, expected, status] of cases) {
      const reply = await rendering(result, rest, status);
      expect([reply.status, reply.text], JSON.stringify(result)).toEqual(expected);
    }
  });
});
