import { zipSync } from "fflate";
import { expect, test } from "vitest";
import { usePlatform } from "./support/platform.ts";

const platform = usePlatform();
const BYTES = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
const needs = (dependencies) => ({ "package.json": JSON.stringify({ dependencies }) });

const WEB_APPS = {
  express: {
    ...needs({ express: "5.3.0" }),
    "index.js": `const express = require("express");
      express().post("/echo/:id", express.raw({ type: "*/*" }), (request, response) =>
        response.cookie("a", request.params.id).cookie("b", "2").set("x-seen", request.get("authorization")).send(request.body)).listen(3000);`,
  },
  fastify: {
    ...needs({ fastify: "5.12.10" }),
    "index.js": `const app = require("fastify")();
      app.addContentTypeParser("*", { parseAs: "buffer" }, (_, body, done) => done(null, body));
      app.post("/echo/:id", (request, reply) =>
        reply.header("set-cookie", ["a=" + request.params.id, "b=2"]).header("x-seen", request.headers.authorization).send(request.body));
      module.exports = app;`,
  },
  hono: {
    ...needs({ hono: "5.0.3" }),
    "index.ts": `import { Hono } from "hono";
      export default new Hono().post("/echo/:id", async (c) => new Response(await c.req.arrayBuffer(), {
        headers: [["set-cookie", "a=" + c.req.param("id")], ["set-cookie", "b=2"], ["x-seen", c.req.header("authorization") as string]] }));`,
  },
  flask: {
    "requirements.txt": "flask==3.1.3",
    "app.py": `from flask import Flask, request
app = Flask(__name__)
@app.post("/echo/<id>")
def echo(id):
    return request.get_data(), [("set-cookie", f"a={id}"), ("set-cookie", "b=2"), ("x-seen", request.headers["authorization"])]
`,
  },
  fastapi: {
    "requirements.txt": "fastapi==0.168.4",
    "main.py": `from fastapi import FastAPI, Request, Response
app = FastAPI()
@app.post("/echo/{id}")
async def echo(id: int, request: Request):
    response = Response(await request.body(), headers={"x-seen": request.headers["authorization"]})
    response.set_cookie("a", str(id))
    response.set_cookie("b", "2")
    return response
`,
  },
};

test.for(Object.keys(WEB_APPS))("%s sees its own path and Authorization, and keeps bytes and cookies", async (name) => {
  const sample = JSON.stringify({
    rawPath: "/echo/1",
    headers: { Authorization: "a", "content-type": "text/csv" },
    body: "x",
  });
  const deployed = await platform.deploy(name, WEB_APPS[name], "--public", "--spares", "0", "--warmup", sample);
  // Node's report names only functions that ran, so the sample has reached the route.
  if (name === "express") expect(deployed.jit.compiled).not.toEqual([]);
  expect(deployed).toMatchObject({
    style: "http",
    warnings: [],
  });
  const headers = { authorization: "Bearer the-apps-own", "content-type": "application/octet-stream" };
  const reply = await platform.fw.request(`${name}/echo/7`, { method: "POST", headers, body: BYTES });
  expect(Buffer.from(await reply.arrayBuffer())).toEqual(BYTES);
  expect(reply.headers.getSetCookie().map((cookie) => cookie.split(";")[0])).toEqual(["a=7", "b=2"]);
  expect(reply.headers.get("x-seen")).toBe(headers.authorization);
  await platform.fw.json("delete", name);
});

test("a zipped Python package finds its data, and gets a real Lambda context", async () => {
  const files = {
    "shop/__init__.py": "",
    "../shop/price.txt": "12",
    "shop/api.py": `import pathlib
async def price(event, context):
    beside = (pathlib.Path(__file__).parent / "price.txt").read_text()
    return [beside, open("shop/price.txt").read(), context.function_name, context.get_remaining_time_in_millis() > 0, event]
`,
  };
  const zip = zipSync(Object.fromEntries(Object.entries(files).map(([name, text]) => [name, Buffer.from(text)])));
  await platform.deploy("my shop.ZIP", zip, "--name", "shop", "--handler", "shop.api.price");
  expect(JSON.parse((await platform.fw.run(["invoke", "shop", '"event"'])).stdout)).toEqual([
    "12",
    "12",
    "shop",
    true,
    "event",
  ]);
});

test("a stack trace names the user's TypeScript file and line", async () => {
  await platform.deploy("typed", {
    "index.ts": 'import { check } from "./lib/check";\nexport const main = (p: { bad?: boolean }) => check(p.bad);',
    "lib/check.ts":
      'interface Unused {\n  a: 1;\n}\nexport function check(bad?: boolean) {\n  if (bad) throw new Error("bad");\n  return {};\n}',
  });
  const { stdout } = await platform.fw.run(["invoke", "typed", '{"bad":true}', "--json"]);
  expect(JSON.parse(stdout).logs.join("\n")).toMatch(/lib\/check\.ts:5:[\s\S]*index\.ts:2:/);
});

test("--cpus and --disk give more than memory could hold, and memory that runs out is named", async () => {
  const source = `const fs = require("fs");
    exports.main = ({ writeMb = 0, hoard }) => {
      for (const kept = []; hoard; ) kept.push(Buffer.alloc(2 ** 24, 1));
      const block = Buffer.alloc(2 ** 20, 1);
      fs.writeFileSync("/tmp/big", "");
      for (let mb = 0; mb < writeMb; mb++) fs.appendFileSync("/tmp/big", block);
      return { cpus: require("os").availableParallelism(), mb: fs.statSync("/tmp/big").size / 2 ** 20 };
    };`;
  await platform.deploy("roomy.js", source, "--cpus", "2", "--disk", "512", "--timeout", "300");
  expect(await platform.fw.call("roomy", { writeMb: 300 })).toEqual({ cpus: 2, mb: 300 });
  const reply = await platform.fw.post("roomy", { hoard: true });
  expect([reply.status, await reply.text()]).toEqual([502, expect.stringContaining("out of memory")]);
});
