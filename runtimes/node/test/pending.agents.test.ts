import { once } from "node:events";
import http from "node:http";
import net from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import tls from "node:tls";
import { expect, onTestFinished, test } from "vitest";
import { loaded, useAgent } from "./guest.ts";

useAgent();

async function serve(server: net.Server) {
  const sockets = new Set<net.Socket>();
  server.on("connection", (socket) => {
    sockets.add(socket.on("close", () => sockets.delete(socket)).on("error", () => {}));
  });
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { port: server.address().port, sockets };
}

/** Each server finishes a reply once the promise that `wait` gives has resolved. */
const slowHttp = (wait = () => sleep(100)) =>
  serve(
    http.createServer(async (_request, response) => {
      response.write("o");
      await wait();
      response.end("k");
    }),
  );
const slowEcho = (wait = () => sleep(100)) =>
  serve(net.createServer((socket) => socket.on("data", (data) => wait().then(() => socket.write(data)))));

const BACKGROUND = `setInterval(() => {}, 5); (function again() { setTimeout(again, 5) })();
  (async () => { for (;;) await require("timers/promises").setTimeout(5) })();
  require("net").createServer().listen(0, "127.0.0.1"); require("child_process").spawn("cat");
  new (require("worker_threads").Worker)("setInterval(() => {}, 100)", { eval: true });`;

/** Work that needs no server ends when the test sends SIGUSR2, so that it cannot end before the call has replied. */
const RELEASE = `const fs = require("fs");
  require("child_process").execFileSync("mkfifo", ["fifo"], { cwd: __dirname });
  const fifo = fs.openSync(__dirname + "/fifo", "r+");
  const onRelease = (release) => process.on("SIGUSR2", release);
  onRelease(() => {});`;

test.each([
  ["a timer", "const timer = setTimeout(finish, 50_000); onRelease(() => finish(clearTimeout(timer)))"],
  ["a chain of timers", "let next = () => setTimeout(() => next(), 5); next(); onRelease(() => (next = finish))"],
  ["work in the thread pool", "fs.read(fifo, finish); onRelease(() => fs.writeSync(fifo, '!'))"],
  [
    "a child process",
    "const { stdin } = require('child_process').execFile('cat', finish); onRelease(() => stdin.end())",
  ],
  ["a fetch", "fetch(p.url).then((r) => r.text()).then(finish)"],
  ["a response half read", "(await fetch(p.url)).text().then(finish)"],
  [
    "an http response half read",
    "await new Promise((go) => require('http').get(p.url, (r) => go(void r.resume().on('end', finish))))",
  ],
  ["a query on a socket", "require('net').connect(p.port, '127.0.0.1').on('data', finish).write('?')"],
])("%s is pending until it ends, whatever the load left running", async (_name, work) => {
  const guest = await loaded(`${BACKGROUND} ${RELEASE} let finished = 0; const finish = () => finished++;
    exports.main = async (p) => { if (p.url) { ${work} } return { finished } }`);
  await guest.snapshot();
  expect(await guest.invoke()).toMatchObject({ pending: false });
  const released = Promise.withResolvers<void>();
  const [web, echo] = [await slowHttp(() => released.promise), await slowEcho(() => released.promise)];
  const input = { url: `http://127.0.0.1:${web.port}`, port: echo.port };
  expect(await guest.invoke(input)).toMatchObject({ pending: true, value: { finished: 0 } });
  released.resolve();
  guest.child.kill("SIGUSR2");
  expect(await guest.next()).toEqual({ type: "idle" });
  expect(await guest.invoke()).toMatchObject({ pending: false, value: { finished: 1 } });
});

test.each([
  ["logging", "console.log('a'); console.error('b')"],
  ["an awaited file read", "await require('fs/promises').readFile(__filename)"],
  ["a cleared or unreferenced timer", "clearTimeout(setTimeout(() => {}, 500)); setInterval(() => {}, 500).unref()"],
  ["a timer past the deadline", "setTimeout(() => {}, 3_600_000)"],
  ["fetch's idle connection", "await (await fetch(p.url)).text()"],
  ["http's idle connection", "await new Promise((go) => require('http').get(p.url, (r) => r.resume().on('end', go)))"],
  [
    "an answered socket",
    "await new Promise((go) => require('net').connect(p.port, '127.0.0.1').on('data', go).write('?'))",
  ],
  ["a finished child process", "await new Promise((go) => require('child_process').execFile('true', go))"],
  ["a package's slow interval", "require('cache')()"],
  ["a pool's timer", "require('pg-pool')()"],
])("%s is not pending", async (_name, work) => {
  const guest = await loaded({
    "index.js": `exports.main = async (p) => { ${work} }`,
    "node_modules/cache/index.js": "module.exports = () => setInterval(() => {}, 10_000)",
    "node_modules/pg-pool/index.js": "module.exports = () => setTimeout(() => {}, 10_000)",
  });
  const input = { url: `http://127.0.0.1:${(await slowHttp()).port}`, port: (await slowEcho()).port };
  for (const _ of [1, 2]) expect(await guest.invoke(input)).toMatchObject({ status: "success", pending: false });
});

test("an idle connection counts again when a later call writes to it", async () => {
  const guest = await loaded(`let socket; exports.main = async (p) => {
    (socket ??= require("net").connect(p.port, "127.0.0.1").resume()).write("?");
    if (p.port) await require("events").once(socket, "data");
  }`);
  const released = Promise.withResolvers<void>();
  const waits = [Promise.resolve(), released.promise];
  const { port } = await slowEcho(() => waits.shift());
  expect((await guest.invoke({ port })).pending).toBe(false);
  expect((await guest.invoke()).pending).toBe(true);
  released.resolve();
  expect(await guest.next()).toEqual({ type: "idle" });
});

test("work that outlives its deadline stops counting", async () => {
  const guest = await loaded("exports.main = (p) => { if (p.start) setInterval(() => {}, 10) }");
  expect((await guest.invoke({ start: true }, { deadline: Date.now() + 3000 })).pending).toBe(true);
  await sleep(5000);
  expect(await guest.invoke()).toMatchObject({ type: "result", pending: false });
});

test("timers stand still while parked, and go on afterwards", async () => {
  const guest = await loaded(`let ticks = 0; setInterval(() => ticks++, 5);
    exports.main = async () => { const before = ticks; await new Promise((done) => setTimeout(done, 50)); return { ticked: ticks > before } };
    process.on("SIGUSR2", () => console.log("ran"))`);
  await guest.ask({ type: "park" });
  guest.child.kill("SIGUSR2");
  await sleep(200);
  expect(guest.logs).toBe("");
  await guest.wake();
  expect(await guest.call()).toEqual({ ticked: true });
  await expect.poll(() => guest.logs).toBe("ran\n");
});

test("a request that the load does not await ends before the snapshot", async () => {
  const { port, sockets } = await slowHttp();
  const guest =
    await loaded(`const get = () => fetch("http://127.0.0.1:${port}").then((r) => r.text()); const early = get();
    exports.main = async () => [await early, await get()]`);
  const parked = await guest.ask({ type: "park" });
  expect(parked).toMatchObject({ warnings: [], obstacles: [] });
  await expect.poll(() => sockets.size).toBe(0);
  await guest.wake();
  expect(await guest.call()).toEqual(["ok", "ok"]);
});

test("a client that throws or reconnects when it is closed has no connection in the snapshot", async () => {
  const { port, sockets } = await slowEcho();
  const guest =
    await loaded(`const connect = () => require("net").connect(${port}, "127.0.0.1", function () { this.write("?") }).resume();
    connect().on("close", () => { throw new Error("Connection terminated unexpectedly") });
    let socket; (function keep() { socket = connect().on("close", keep) })();
    exports.main = async () => ({ echo: String(await require("events").once(socket, "data")) })`);
  expect((await guest.ask({ type: "park" })).warnings).toHaveLength(1);
  await expect.poll(() => sockets.size).toBe(0);
  await guest.wake();
  await expect.poll(() => sockets.size).toBe(1);
  expect(await guest.call()).toEqual({ echo: "?" });
  expect(guest.logs).toBe("");
});

test("a child process in the snapshot is warned of", async () => {
  const guest = await loaded("require('child_process').spawn('cat'); exports.main = () => {}");
  expect((await guest.snapshot()).warnings).toEqual([expect.stringContaining("child process")]);
});

test("a chain of timers that a hook starts keeps no call pending", async () => {
  const guest = await loaded(`require("fireworks").afterRestore(function again() { setTimeout(again, 5) });
    exports.main = () => new Promise((done) => setTimeout(done, 50, {}))`);
  await guest.snapshot();
  expect(await guest.ask({ type: "hooks", phase: "after-restore", env: {} })).toEqual({ type: "done" });
  expect(await guest.invoke()).toMatchObject({ status: "success", pending: false });
});

test("a TLS connection is closed, and warned of", async () => {
  const psk = { ciphers: "PSK", maxVersion: "TLSv1.2" } as const;
  const server = tls.createServer({ ...psk, pskCallback: () => Buffer.alloc(16) }, (socket) => socket.write("hello"));
  const { port, sockets } = await serve(server);
  const guest = await loaded({
    "a.mjs": `import { connect } from "node:tls"; import { once } from "node:events";
      const pskCallback = () => ({ psk: Buffer.alloc(16), identity: "guest" });
      const socket = connect(${port}, "127.0.0.1", { ...${JSON.stringify(psk)}, pskCallback, checkServerIdentity() {} });
      await once(socket, "data");
      export const main = () => [socket.destroyed]`,
  });
  expect((await guest.snapshot()).warnings).toEqual([expect.stringContaining(`127.0.0.1:${port}`)]);
  await expect.poll(() => sockets.size).toBe(0);
  expect(await guest.call()).toEqual([true]);
});
