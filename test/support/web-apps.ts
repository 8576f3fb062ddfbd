/** One app, written for each kind of server, and what any of them must do. */
import { once } from "node:events";
import { request } from "node:http";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished } from "vitest";
import { eventually } from "./platform.ts";

const MIB = 2 ** 20;

export const EXPRESS = {
  "package.json": JSON.stringify({ dependencies: { express: "5", ws: "8", pino: "10" } }),
  "index.js": `
    const express = require("express"), { Readable, pipeline } = require("stream");
    const app = express(), log = require("pino")({ base: null, timestamp: false });
    const state = { produced: 0, closed: 0 };
    const clone = () => (state.clone ??= require("crypto").randomUUID());
    app.get("/state", (_, r) => r.json({ ...state, clone: clone() }));
    app.get("/wait", (q, r) => setTimeout(() => {
      console.log("done", q.query.id);
      r.json({ clone: clone(), id: process.env.__OW_ACTIVATION_ID });
    }, 1000));
    app.get("/pino", (q, r) => setTimeout(() => { log.info(q.query.id); r.end() }, 200));
    app.get("/late", (q, r) => { setTimeout(() => console.log("late", q.query.id), 300); r.end() });
    app.get("/who", (q, r) => r.json({ ip: q.ip, scheme: q.protocol, host: q.host, prefix: q.get("x-forwarded-prefix") }));
    app.get("/hang", () => {});
    app.get("/spin", (_, r) => { for (const end = Date.now() + 2000; Date.now() < end; ); r.json({ clone: clone() }) });
    app.get("/half", (_, r) => r.write("half", () => r.destroy()));
    app.get("/file", (_, r) => r.sendFile(__filename));
    app.propfind("/dav", (_, r) => r.status(207).end());
    app.get("/nested", async (_, r) => {
      await new Promise((done) => setTimeout(done, 200));
      const reply = await fetch(process.env.__OW_API_HOST + "/fn/leaf");
      r.end(reply.headers.get("x-fw-activation-id"));
    });
    app.post("/count", async (q, r) => { let bytes = 0; for await (const chunk of q) bytes += chunk.length; r.json({ bytes }) });
    app.post("/refuse", (_, r) => r.status(413).end("no"));
    app.get("/bytes", (q, r) => pipeline(Readable.from(function* () {
      for (state.produced = 0; state.produced < q.query.mb * 16; state.produced++) yield Buffer.alloc(65536);
    }(), { objectMode: false }), r, () => {}));
    app.get("/events", (_, r) => {
      const timer = setInterval(() => r.write("data: tick\\n\\n"), 50);
      r.on("close", () => { clearInterval(timer); state.closed++ });
    });
    const server = app.listen(3000);
    server.on("checkContinue", (q, r) => {
      if (q.url !== "/refuse") r.writeContinue();
      server.emit("request", q, r);
    });
    new (require("ws").WebSocketServer)({ server }).on("connection", (peer) => peer.on("message", (said) => peer.send(said + "!")));`,
};

/** It needs no package, so it also deploys where there is no registry. */
export const ASGI = `
import asyncio, json, os, time, urllib.parse, urllib.request, uuid
state = {"produced": 0, "closed": 0}
def clone(): return state.setdefault("clone", str(uuid.uuid4()))

async def app(scope, receive, send):
    if scope["type"] == "lifespan":
        await receive(); await send({"type": "lifespan.startup.complete"})
        await receive()
        if url := os.environ.get("FAREWELL"): urllib.request.urlopen(url)
        return await send({"type": "lifespan.shutdown.complete"})
    if scope["type"] == "websocket":
        await receive(); await send({"type": "websocket.accept"})
        while (said := await receive())["type"] == "websocket.receive":
            await send({"type": "websocket.send", "text": said["text"] + "!"})
        return
    query = dict(urllib.parse.parse_qsl(scope["query_string"].decode()))
    async def start(status=200): await send({"type": "http.response.start", "status": status, "headers": []})
    async def write(body, more=True): await send({"type": "http.response.body", "body": body, "more_body": more})
    async def answer(value): await start(); await write(json.dumps(value).encode(), False)
    match scope["path"]:
        case "/state": await answer({**state, "clone": clone()})
        case "/wait":
            await asyncio.sleep(1); print("done", query["id"])
            await answer({"clone": clone(), "id": os.environ["__OW_ACTIVATION_ID"]})
        case "/who":
            host = dict(scope["headers"])[b"host"].decode()
            await answer({"ip": scope["client"][0], "scheme": scope["scheme"], "host": host, "prefix": scope["root_path"]})
        case "/hang": await asyncio.Event().wait()
        case "/spin":
            end = time.time() + 2
            while time.time() < end: pass
            await answer({"clone": clone()})
        case "/half": await start(); await write(b"half"); raise ValueError("midway")
        case "/count":
            count, more = 0, True
            while more:
                message = await receive(); count += len(message["body"]); more = message["more_body"]
            await answer({"bytes": count})
        case "/refuse": await start(413); await write(b"no", False)
        case "/bytes":
            await start()
            for state["produced"] in range(int(query["mb"]) * 16): await write(bytes(65536))
            await write(b"", False)
        case "/events":
            await start(); await write(b"data: tick\\n\\n")
            while (await receive())["type"] != "http.disconnect": pass
            state["closed"] += 1
        case _: await start(404); await write(b"", False)
`;

export const FLASK = {
  "requirements.txt": "flask\n",
  "app.py": `
import os, time, uuid
from flask import Flask, Response, request
app = Flask(__name__)
state = {"produced": 0, "closed": 0}
def clone(): return state.setdefault("clone", str(uuid.uuid4()))

@app.get("/state")
def show(): return {**state, "clone": clone()}
@app.get("/wait")
def wait():
    time.sleep(1); print("done", request.args["id"])
    return {"clone": clone(), "id": os.environ["__OW_ACTIVATION_ID"]}
@app.get("/who")
def who(): return {"ip": request.remote_addr, "scheme": request.scheme, "host": request.host, "prefix": request.script_root}
@app.get("/hang")
def hang(): time.sleep(3600)
@app.get("/spin")
def spin():
    end = time.time() + 2
    while time.time() < end: pass
    return {"clone": clone()}
@app.get("/half")
def half():
    yield "half"
    raise ValueError("midway")
@app.post("/count")
def count(): return {"bytes": sum(map(len, iter(lambda: request.stream.read(65536), b"")))}
@app.post("/refuse")
def refuse(): return "no", 413
@app.get("/bytes")
def many():
    def produce(chunks):
        for state["produced"] in range(chunks): yield bytes(65536)
    return Response(produce(int(request.args["mb"]) * 16))
@app.get("/events")
def events():
    try:
        while True: yield "data: tick\\n\\n"; time.sleep(0.05)
    finally: state["closed"] += 1
`,
};

/** Resolves with the response, still unread. `url` is where to connect, whatever Host the headers name. */
export async function open(url, { body, ...options } = {}) {
  const sent = request(url, { agent: false, ...options });
  if (body) body.pipe(sent);
  else sent.end();
  const [response] = await once(sent, "response");
  // The platform may close the connection on an upload that it has answered already.
  sent.on("error", () => {});
  return response;
}

export async function get(url, options = {}) {
  const response = await open(url, options);
  const body = await text(response);
  const { statusCode: status, headers } = response;
  return { status, headers, body, id: headers["x-fw-activation-id"], json: () => JSON.parse(body) };
}

export function zeros(megabytes) {
  const block = Buffer.alloc(MIB);
  return Readable.from(Array(megabytes).fill(block), { objectMode: false });
}

export async function connectWebSocket(url) {
  const socket = new WebSocket(url.replace("http", "ws"));
  onTestFinished(() => socket.close());
  await once(socket, "open", { signal: AbortSignal.timeout(60_000) });
  return socket;
}

export async function echoOf(socket, said) {
  socket.send(said);
  const [{ data }] = await once(socket, "message", { signal: AbortSignal.timeout(60_000) });
  return data;
}

/** `app` is the URL of a public app above. */
export async function expectStreamsBothWays(app, megabytes) {
  const upload = await get(`${app}/count`, { method: "POST", body: zeros(megabytes) });
  expect(upload.json()).toEqual({ bytes: megabytes * MIB });
  expect(await get(`${app}/refuse`, { method: "POST", body: zeros(64), agent: undefined })).toMatchObject({
    status: 413,
    body: "no",
  });

  // A reader that has stopped holds the app up, once the buffers between them are full.
  const download = await open(`${app}/bytes?mb=${megabytes}`);
  const produced = async () => (await get(`${app}/state`)).json().produced;
  await eventually(async () => {
    const before = await produced();
    await sleep(300);
    expect(await produced()).toBe(before);
  });
  expect((await produced()) / 16).toBeLessThan(40);
  let bytes = 0;
  for await (const chunk of download) bytes += chunk.length;
  expect(bytes).toBe(megabytes * MIB);

  const { closed } = (await get(`${app}/state`)).json();
  const events = await open(`${app}/events`);
  expect(String((await once(events, "data"))[0])).toContain("data: tick");
  events.destroy();
  await eventually(async () => expect((await get(`${app}/state`)).json().closed).toBe(closed + 1));

  await expect(get(`${app}/half`)).rejects.toThrow();
}
