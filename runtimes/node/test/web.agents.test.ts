import { once } from "node:events";
import { createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { loaded, useAgent } from "./guest.ts";

useAgent();

const event = (method: string, rawPath: string, rest = {}) => ({
  version: "2.0",
  rawPath,
  rawQueryString: "",
  headers: { host: "example.test" },
  requestContext: { http: { method, sourceIp: "192.0.2.7" } },
  ...rest,
});

const EXPRESS = `const express = require("express"); const app = express();
  app.get("/orders/:id", (q, r) => r.cookie("a", "1").cookie("b", "2")
    .json({ id: q.params.id, q: q.query.q, auth: q.get("authorization"), cookie: q.get("cookie") }));
  app.post("/echo", express.raw({ type: "*/*", limit: "5mb" }), (q, r) => r.send(q.body));`;
const FASTIFY = `const app = require("fastify")({ bodyLimit: 5e6 });
  app.addContentTypeParser("*", { parseAs: "buffer" }, (q, body, done) => done(null, body));
  app.get("/orders/:id", (q, r) => r.header("set-cookie", "a=1; Path=/").header("set-cookie", "b=2; Path=/")
    .send({ id: q.params.id, q: q.query.q, auth: q.headers.authorization, cookie: q.headers.cookie }));
  app.post("/echo", async (q) => q.body);`;
const HONO = `import { Hono } from "hono"; import { setCookie } from "hono/cookie"; const app = new Hono();
  app.get("/orders/:id", (c) => { setCookie(c, "a", "1"); setCookie(c, "b", "2");
    return c.json({ id: c.req.param("id"), q: c.req.query("q"), auth: c.req.header("authorization"), cookie: c.req.header("cookie") }) });
  app.post("/echo", async (c) => c.body(await c.req.arrayBuffer()));`;

const APPS: Record<string, Record<string, string>> = {
  "Express, exported": { "a.js": `${EXPRESS} module.exports = app` },
  "Express, exported by name": { "a.js": `${EXPRESS} module.exports = { app, helper() {} }` },
  "Express, listening": { "a.js": `${EXPRESS} app.listen(0)` },
  "Express, listening only as a program": { "a.js": `${EXPRESS} if (require.main === module) app.listen(0)` },
  "Express, started by its own main": {
    "a.js": `${EXPRESS} async function main() { await new Promise((done) => setTimeout(done, 120)); app.listen(0) } main()`,
  },
  "Fastify, exported": { "a.js": `${FASTIFY} module.exports = app` },
  "Fastify, listening": { "a.js": `${FASTIFY} app.listen({ port: 0 })` },
  "Hono, exported": { "a.ts": `${HONO} export default app` },
  "Hono, as a fetch member": { "a.js": `${HONO} export default { fetch: app.fetch }` },
  "Hono, served": {
    "a.mjs": `${HONO} import { serve } from "@hono/node-server"; if (import.meta.main) serve({ fetch: app.fetch, port: 0 })`,
  },
};

test.each(Object.keys(APPS))("%s", async (name) => {
  const guest = await loaded(APPS[name], { packages: ["express", "fastify", "hono", "@hono/node-server"] });
  expect(guest.style).toBe("http");
  await guest.warmUp(event("GET", "/orders/1"));
  const parked = await guest.snapshot();
  expect(parked.warnings).toEqual([]);
  expect(parked.jit.compiled).not.toEqual([]);

  const headers = { host: "example.test", authorization: "Bearer own" };
  const order = await guest.invoke(
    event("GET", "/orders/%C3%A9", { rawQueryString: "q=a%20b", headers, cookies: ["x=1", "y=2"] }),
  );
  expect(order).toMatchObject({
    pending: false,
    value: { statusCode: 200, cookies: ["a=1; Path=/", "b=2; Path=/"], isBase64Encoded: false },
  });
  expect(order.value.headers["content-type"]).toContain("application/json");
  expect(JSON.parse(order.value.body)).toEqual({ id: "é", q: "a b", auth: "Bearer own", cookie: "x=1; y=2" });

  const body = Buffer.from(Array.from({ length: 1_000_000 }, (_, at) => at % 256)).toString("base64");
  const binary = { body, isBase64Encoded: true, headers: { "content-type": "application/octet-stream" } };
  const echo = await guest.call(event("POST", "/echo", binary));
  expect([echo.statusCode, echo.isBase64Encoded, echo.body === body]).toEqual([200, true, true]);
  expect((await guest.call(event("POST", "/absent", binary))).statusCode).toBe(404);
  expect(await guest.call(event("HEAD", "/orders/1"))).toMatchObject({ statusCode: 200, body: "" });
  expect(guest.logs).toBe("");
});

const PLAIN = `(q, r) => {
  if (q.url === "/throw") throw new Error("broken route");
  if (q.url === "/drop") return q.socket.destroy();
  if (q.url === "/half") return r.write("half", () => r.destroy());
  if (q.url === "/endless") return require("stream").pipeline(function* () { for (;;) yield "x".repeat(1000) }, r, () => {});
  if (q.url === "/500") r.statusCode = 500;
  r.setHeader("vary", ["a", "b"]).write(q.socket.remoteAddress);
  setTimeout(() => r.end(q.url), 5);
}`;

test("a plain server starts though its port is taken, and each fault fails only its own call", async () => {
  const holder = createServer().listen(0, "127.0.0.1");
  onTestFinished(() => void holder.close());
  await once(holder, "listening");
  const guest = await loaded(
    `const handler = ${PLAIN}; require("http").createServer(handler).listen(${holder.address().port})`,
  );
  expect(await guest.invoke(event("GET", "/throw"))).toMatchObject({ value: { error: "broken route" } });
  expect(await guest.invoke(event("GET", "/drop"))).toMatchObject({ status: "application error" });
  expect(await guest.invoke(event("GET", "/half"))).toMatchObject({ status: "application error" });
  expect(await guest.invoke(event("GET", "/endless"), { maxResultBytes: 100_000 })).toMatchObject({
    status: "too large",
    pending: false,
  });
  expect((await guest.call(event("GET", "/500"))).statusCode).toBe(500);

  expect(await guest.call(event("GET", "/a é"))).toEqual({
    statusCode: 200,
    headers: { vary: "a, b" },
    cookies: [],
    body: "192.0.2.7/a%20%C3%A9",
    isBase64Encoded: false,
  });
});

test("with the http style named, a bare listener or fetch function is an app", async () => {
  const listener = await loaded(`exports.handler = ${PLAIN}`, { style: "http" });
  expect((await listener.call(event("GET", "/x"))).body).toBe("192.0.2.7/x");
  const fetcher = await loaded(`export default (q) => q.url.endsWith("no") ? 1 : new Response(q.url)`, {
    style: "http",
  });
  expect((await fetcher.call(event("GET", "//x"))).body).toBe("http://example.test//x");
  expect((await fetcher.invoke(event("GET", "/no"))).value).toEqual({ error: "The app must return a Response." });
});

test("an action that runs a server of its own is still an action, and can call it", async () => {
  const guest = await loaded(`const server = require("http").createServer((q, r) => r.end("own")).listen(0);
    async function main() { return { text: await (await fetch("http://127.0.0.1:" + server.address().port)).text() } }`);
  expect(guest.style).toBe("openwhisk");
  expect(await guest.invoke()).toMatchObject({ value: { text: "own" }, pending: false });
});
