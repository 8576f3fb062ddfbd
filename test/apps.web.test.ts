import { once } from "node:events";
import { readFileSync } from "node:fs";
import { request } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { beforeAll, describe, expect, test } from "vitest";
import { eventually, QUICKLY, recorder, usePlatform } from "./support/platform.ts";
import {
  ASGI,
  connectWebSocket,
  EXPRESS,
  echoOf,
  expectStreamsBothWays,
  FLASK,
  get,
  open,
  zeros,
} from "./support/web-apps.ts";

const platform = usePlatform({ FW_LIMIT_WEB_MB: "1100", FW_LIMIT_WEB_IDLE_SECONDS: "20" });
const TIMEOUT = ["--timeout", "8"];
const deployed = {};

beforeAll(async () => {
  const inFolder = (name, files) => Object.entries(files).map(([path, text]) => [`${name}/${path}`, text]);
  const { fw } = platform;
  await fw.write(Object.fromEntries([...inFolder("express", EXPRESS), ...inFolder("flask", FLASK), ["asgi.py", ASGI]]));
  for (const path of ["express", "flask", "asgi.py"]) {
    const live = await fw.deploy(path, "--public", ...TIMEOUT, ...QUICKLY);
    deployed[live.name] = live;
  }
});

const recordOf = (id) => platform.fw.api("GET", `namespaces/_/activations/${id}`);
const linesOf = async (id) => (await recordOf(id)).logs.map((line) => line.replace(/^\S+ \w+: /, ""));
const times = (count, work) => Promise.all(Array.from({ length: count }, (_, index) => work(index)));
const residentMb = () =>
  Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${platform.fw.status.pid}/status`, "utf8"))[1]) / 1024;

describe.each(["express", "asgi", "flask"])("%s", (name) => {
  const app = () => deployed[name].url;

  test("streams both ways with flow control, hears its client leave, and never passes half for whole", async () => {
    const before = residentMb();
    await expectStreamsBothWays(app(), name === "express" ? 1024 : 128);
    expect(residentMb() - before).toBeLessThan(200);
  });

  test("sees its true caller and its prefix, whatever the caller claims", async () => {
    const forged = {
      "x-forwarded-for": "192.0.2.1",
      "x-forwarded-proto": "https",
      "x-forwarded-prefix": "/x",
      "x-fw-call": "{}",
    };
    const options = { headers: forged, localAddress: "127.0.0.9" };
    const caller = { ip: "127.0.0.9", scheme: "http" };
    expect((await get(`${app()}/who`, options)).json()).toEqual({
      ...caller,
      host: new URL(app()).host,
      prefix: `/fn/${name}`,
    });
    const { host } = new URL(deployed[name].origin);
    const atOrigin = await get(`${platform.fw.status.url}/who`, { ...options, headers: { ...forged, host } });
    expect(atOrigin.json()).toEqual({ ...caller, host, prefix: "" });
  });

  test("takes many requests in a clone, each with its own logs and variables", async () => {
    const replies = await times(30, (index) => get(`${app()}/wait?id=${index}`));
    expect(new Set(replies.map((reply) => reply.json().clone)).size).toBeLessThan(10);
    for (const [index, reply] of replies.entries()) {
      expect(reply.json().id).toBe(reply.id);
      expect(await linesOf(reply.id)).toEqual([`done ${index}`]);
    }
  });

  test("a request that times out ends no other", async () => {
    const hanging = get(`${app()}/hang`);
    const events = await open(`${app()}/events`);
    const timedOut = await hanging;
    expect(timedOut.status).toBe(504);
    expect(await recordOf(timedOut.id)).toMatchObject({
      http: { path: "/hang", status: 504 },
      failure: { code: "FUNCTION_TIMED_OUT" },
    });
    expect((await get(`${app()}/state`)).status).toBe(200);
    expect(events.destroyed).toBe(false);
    events.destroy();
  });

  test("requests that compute get more clones", async () => {
    // Just after a burst of light requests, a clone takes several at once until it has proved slow.
    async function clonesUsed() {
      const replies = await times(4, () => get(`${app()}/spin`));
      return new Set(replies.map((reply) => reply.json().clone)).size;
    }
    await expect.poll(clonesUsed, { timeout: 60_000 }).toBeGreaterThan(1);
  });

  test("answers a call that is no request too", async () => {
    const record = await platform.fw.api("POST", `namespaces/_/actions/${name}?blocking=true`);
    expect([record.response.result.statusCode, record.http]).toEqual([404, undefined]);
  });
});

test("HEAD, ranges, other methods and Expect are the app's own", async () => {
  const app = deployed.express.url;
  const head = await get(`${app}/file`, { method: "HEAD" });
  expect([head.body, head.headers["content-length"]]).toEqual(["", String(EXPRESS["index.js"].length)]);
  expect(await get(`${app}/file`, { headers: { range: "bytes=5-9" } })).toMatchObject({ status: 206, body: "const" });
  expect((await get(`${app}/dav`, { method: "PROPFIND" })).status).toBe(207);

  for (const [path, isWanted] of [
    ["/count", true],
    ["/refuse", false],
  ]) {
    const sent = request(app + path, {
      method: "POST",
      agent: false,
      headers: { expect: "100-continue", "content-length": 2 },
    });
    let wasAsked = false;
    sent.on("continue", () => {
      wasAsked = true;
      sent.end("ab");
    });
    const [response] = await once(sent, "response");
    expect([wasAsked, response.statusCode]).toEqual([isWanted, isWanted ? 200 : 413]);
    sent.destroy();
  }
});

test("a fast logger's lines, late lines and nested calls each stay with their own request", async () => {
  await platform.deploy("leaf.js", "exports.main = () => ({})", "--public", "--concurrency", "8", ...QUICKLY);
  const app = deployed.express.url;
  await times(6, async (index) => {
    const [pino, late, nested] = await Promise.all(
      ["pino", "late", "nested"].map((path) => get(`${app}/${path}?id=${index}`)),
    );
    expect(await linesOf(pino.id)).toEqual([`{"level":30,"msg":"${index}"}`]);
    await eventually(async () => expect(await linesOf(late.id)).toEqual([`late ${index}`]));
    expect((await recordOf(nested.body)).traceId).toBe((await recordOf(nested.id)).traceId);
  });
});

test("a stream past its size is refused, and one that idles is closed", async () => {
  const app = deployed.express.url;
  const idle = await connectWebSocket(app);
  const declared = await get(`${app}/count`, {
    method: "POST",
    headers: { "content-length": 2 ** 31, expect: "100-continue" },
  });
  expect(declared.status).toBe(413);
  expect((await get(`${app}/count`, { method: "POST", body: zeros(1101), agent: undefined })).status).toBe(413);
  await eventually(() => expect(idle.readyState).toBe(WebSocket.CLOSED));
  const { stdout } = await platform.fw.run(["activations", "express", "--status", "error", "--json"]);
  expect(JSON.parse(stdout)).toContainEqual(
    expect.objectContaining({
      http: { method: "GET", path: "/", status: 101 },
      failure: expect.objectContaining({ code: "CONNECTION_LIMIT" }),
    }),
  );
});

test("a WebSocket outlives a deploy, and the old app then shuts down", async () => {
  const farewells = await recorder();
  const flags = [
    "--public",
    "--allow",
    `host:${farewells.port}`,
    "--env",
    `FAREWELL=http://host.fw.internal:${farewells.port}/bye`,
  ];
  const { url } = await platform.deploy("chat.py", ASGI, ...flags, ...QUICKLY);
  const socket = await connectWebSocket(url);
  expect(await echoOf(socket, "one")).toBe("one!");
  await platform.deploy("chat.py", ASGI.replace('+ "!"', '+ "?"'), "--public", ...QUICKLY);
  expect([await echoOf(socket, "two"), await echoOf(await connectWebSocket(url), "new")]).toEqual(["two!", "new?"]);
  expect(farewells.paths).toEqual([]);
  socket.close();
  await eventually(() => expect(farewells.paths).toEqual(["/bye"]));
});

test("a fetch function streams, and with --record-bodies its response and query are kept", async () => {
  const source = `export default { fetch: (request) => request.method === "POST"
    ? new Response(request.body) : Response.json({ said: "hi" }, { headers: { "set-cookie": "a=1" } }) }`;
  const { url } = await platform.deploy("mirror.mjs", source, "--public", "--record-bodies", ...QUICKLY);
  let bytes = 0;
  for await (const chunk of await open(url, { method: "POST", body: zeros(100) })) bytes += chunk.length;
  expect(bytes).toBe(100 * 2 ** 20);
  const reply = await get(`${url}/a?b=c`);
  expect(reply.headers["content-length"]).toBe("13");
  expect(await recordOf(reply.id)).toMatchObject({
    http: { method: "GET", path: "/a", query: "b=c", status: 200 },
    response: { result: { body: '{"said":"hi"}', cookies: ["a=1"] } },
  });
});

test("with a concurrency of 1, a WSGI app runs on the main thread, and gets a length for a body in chunks", async () => {
  const source = `import sqlite3
database = sqlite3.connect(":memory:")
def app(environ, start_response):
    body = environ["wsgi.input"].read(int(environ["CONTENT_LENGTH"]))
    start_response("200 OK", [])
    return [b"%d" % database.execute("select length(?)", (body,)).fetchone()]`;
  const { url } = await platform.deploy(
    "single.py",
    source,
    "--public",
    "--concurrency",
    "1",
    "--max-clones",
    "1",
    ...QUICKLY,
  );
  const replies = await times(3, () => get(url, { method: "POST", body: zeros(2) }));
  expect(replies.map(({ body }) => body)).toEqual(Array(3).fill(String(2 * 2 ** 20)));
});

const SHARED = {
  "shared.js": `let running = 0; exports.main = async ({ id, hangs, waitsFor }) => {
    running++;
    while (hangs || running < waitsFor) await new Promise((done) => setTimeout(done, 20));
    console.log(id);
    return { running, own: process.env.__OW_ACTIVATION_ID } }`,
  "shared.py": `import os, time
running = []
def main(params):
    running.append(1)
    while params.get("hangs") or len(running) < params.get("waitsFor", 0): time.sleep(0.02)
    print(params["id"])
    return {"running": len(running), "own": os.environ["__OW_ACTIVATION_ID"]}`,
};

test.each(Object.keys(SHARED))("%s takes as many calls at once as --concurrency says", async (file) => {
  await platform.deploy(file, SHARED[file], "--concurrency", "6", "--max-clones", "1", "--timeout", "5", ...QUICKLY);
  const hanging = platform.fw.post("shared", { hangs: true });
  const replies = await times(5, (id) => platform.fw.exchange("shared", { id, waitsFor: 6 }));
  for (const [id, { headers, text }] of replies.entries()) {
    expect(JSON.parse(text)).toEqual({ running: 6, own: headers["x-fw-activation-id"] });
    expect(await linesOf(headers["x-fw-activation-id"])).toEqual([String(id)]);
  }
  expect((await hanging).status).toBe(504);
  expect((await platform.fw.post("shared", { id: 0 })).status).toBe(200);
});

const LEAVING = {
  "leaves.js": `const fs = require("fs"); exports.main = ({ id }) => {
    if (id === 1) { const timer = setInterval(() => fs.existsSync("/tmp/go") && (clearInterval(timer), console.log("late")), 20) }
    else fs.writeFileSync("/tmp/go", "");
    console.log(id); return {} }`,
  "leaves.py": `import os, threading, time
def later():
    while not os.path.exists("/tmp/go"): time.sleep(0.02)
    print("late")
def main(params):
    if params["id"] == 1: threading.Thread(target=later).start()
    else: open("/tmp/go", "w").close(); time.sleep(0.2)
    print(params["id"]); return {}`,
};

test.each(Object.keys(LEAVING))("work that %s leaves holds up no later call, and keeps its own logs", async (file) => {
  await platform.deploy(file, LEAVING[file], "--max-clones", "1", ...QUICKLY);
  const ids = [];
  for (const id of [1, 2]) ids.push((await platform.fw.exchange("leaves", { id })).headers["x-fw-activation-id"]);
  await eventually(async () => expect(await Promise.all(ids.map(linesOf))).toEqual([["1", "late"], ["2"]]));
});

test("a clone whose leftovers compute is passed over", async () => {
  const source = "exports.main = ({ spins }) => { if (spins) setTimeout(() => { for (;;); }, 50); return {} }";
  await platform.deploy("spinner.js", source, "--timeout", "10", ...QUICKLY);
  await platform.fw.call("spinner", { spins: true });
  await sleep(1000);
  const reply = await platform.fw.post("spinner");
  expect([reply.status, reply.headers.get("x-fw-start")]).toEqual([200, "snapshot"]);
});
