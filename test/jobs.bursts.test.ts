import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { readdirSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { Installation } from "@fireworks/benchmarks";
import { afterAll, beforeAll, beforeEach, expect, onTestFailed, test } from "vitest";
import { openHost, openLan, SERVICES_ADDRESS, WITNESS_PORT } from "./support/cluster-hosts.ts";
import { CHECKOUT, eventually } from "./support/platform.ts";
import { useServices } from "./support/services.ts";

const lan = new AsyncDisposableStack();
afterAll(() => lan.disposeAsync());
const services = useServices(["--host", SERVICES_ADDRESS], () => openLan(lan));
const stack = new AsyncDisposableStack();
afterAll(() => stack.disposeAsync());

/** Each listens, waits at the witness until the test lets it go, and then asks six addresses who is there. */
const MEMBER = `
  const net = require("net"), http = require("http");
  const meet = (name) => new Promise((done) =>
    http.get("http://host.fw.internal:${WITNESS_PORT}/" + name, { agent: false }, (reply) => done(reply.resume())));
  const ask = (host) => new Promise((done) => {
    let heard = "";
    const socket = net.connect(9000, host).setTimeout(20000, () => socket.destroy());
    socket.on("data", (text) => (heard += text)).on("error", () => {}).on("close", () => done(heard));
  });
  exports.main = async ({ label, failing }) => {
    const { rank, peers } = await require("fireworks").job();
    if (rank === failing) throw new Error("rank " + rank + " gave up");
    net.createServer((socket) => socket.end(label + rank + " to " + socket.remoteAddress)).listen(9000, "0.0.0.0");
    await meet(label);
    const heard = await Promise.all([1, 2, 3, 4, 5, 6].map((last) => ask("240.0.0." + last)));
    await meet(label);
    return { peers, heard };
  };`;

const waiting = [];
let [controller, invokers, client, key] = [];

beforeAll(async () => {
  const secretsKey = randomBytes(32);
  const open = (name, role, number, own = {}) => {
    const settings = { ...services.variables, ...own, FW_PEER_ADDRESS: `10.77.0.${number}` };
    const witness = (_, response) => waiting.push(response);
    return openHost(stack, { name, role, number, settings, witness, key: secretsKey });
  };
  controller = await open("c", "controller", 11);
  // Each has room for four members of 192 MB. A job that spans them joins microVMs and gVisor in one network.
  invokers = [
    await open("i1", "invoker", 21, { FW_VMM: "gvisor", FW_MEMORY_MB: "1100" }),
    await open("i2", "invoker", 22, { FW_VMM: "qemu", FW_MEMORY_MB: "1400" }),
  ];
  const started = await Promise.all([controller, ...invokers].map((host) => host.start()));
  key = started[0].key;
  for (const [at, invoker] of invokers.entries()) invoker.pid = started[at + 1].pid;
  client = stack.use(await Installation.create());
  await client.write({ "member.js": MEMBER });
  const flags = ["--no-warmup", "--spares", "0", "--memory", "192", "--timeout", "600"];
  await json("deploy", "member.js", ...flags, "--allow", `host:${WITNESS_PORT}`);
  await json("deploy", join(CHECKOUT, "examples/sort.js"), ...flags);
  await eventually(async () => expect((await json("status")).invokers).toMatchObject(Array(2).fill({ snapshots: 2 })));
});

beforeEach(() =>
  onTestFailed(() => {
    for (const host of [controller, ...invokers]) console.error(host.name, host.log().slice(-2500));
  }),
);

const fw = (...args) => client.run([...args, "--json"], "", { FW_URL: controller.url, FW_KEY: key });
async function json(...args) {
  const { status, stdout, stderr } = await fw(...args);
  expect(status, stderr + stdout).toBe(0);
  return JSON.parse(stdout);
}

async function burst(size, input, signal) {
  const request = { method: "POST", headers: { authorization: `Bearer ${key}` }, body: JSON.stringify(input), signal };
  const reply = await fetch(`${controller.url}/api/v1/namespaces/_/bursts/member?size=${size}`, request);
  return { status: reply.status, ...(await reply.json()) };
}

const haveMet = (members) => eventually(() => expect(waiting).toHaveLength(members));
function letGo() {
  for (const response of waiting.splice(0)) response.end();
}

/** The invokers' VMs, and every link of a job's in the namespaces that they hold. */
function held() {
  return invokers.flatMap(({ pid }) => {
    const descriptors = readdirSync(`/proc/${pid}/fd`).map((number) => `/proc/${pid}/fd/${number}`);
    const links = descriptors
      .filter((path) => readlinkSync(path).startsWith("net:"))
      .map((path) => execFileSync("nsenter", [`--net=${path}`, "ip", "-brief", "link"], { encoding: "utf8" }));
    const children = execFileSync("ps", ["--ppid", pid, "--pid", pid, "-o", "comm="], { encoding: "utf8" });
    const names = [...links, children].join("\n").replace(/^(?:qemu|launcher)/gm, "member");
    return names.match(/^(?:tapm|overlay|member)/gm) ?? [];
  });
}
const leavesNothing = () =>
  eventually(async () => {
    expect(held()).toEqual([]);
    expect((await json("status")).invokers).toMatchObject(Array(2).fill({ memoryMb: { used: 0 } }));
  });

test("the sort shuffles its numbers between members on two hosts", async () => {
  const { hosts, results } = await json("burst", "sort", '{"count":5000}', "--size", "6");
  const total = (field) => results.reduce((sum, result) => sum + result[field], 0);
  expect(hosts.map(({ members }) => members)).toEqual([4, 2]);
  expect(results.map(({ rank }) => rank)).toEqual([0, 1, 2, 3, 4, 5]);
  expect([total("count"), total("sortedSum")]).toEqual([30_000, total("drawnSum")]);
  const ends = results.flatMap(({ lowest, highest }) => [lowest, highest]);
  expect(ends).toEqual(ends.toSorted((one, other) => one - other));
  await leavesNothing();
});

test("two jobs with the same addresses each hear only their own members", async () => {
  const large = burst(6, { label: "large" });
  await haveMet(6);
  const small = burst(2, { label: "small" });
  await haveMet(8);
  await eventually(() =>
    expect(["tapm", "overlay", "member"].map((kind) => held().filter((name) => name === kind).length)).toEqual([
      8, 2, 8,
    ]),
  );
  expect(await burst(1, {})).toMatchObject({ status: 429, error: expect.stringContaining("does not fit now") });
  letGo();
  await haveMet(8);
  letGo();

  for (const [label, { results }] of Object.entries({ large: await large, small: await small })) {
    for (const [own, { peers, heard }] of results.entries()) {
      expect(heard).toEqual(
        Array.from({ length: 6 }, (_, rank) => (peers[rank] ? `${label}${rank} to ${peers[own]}` : "")),
      );
    }
  }
  await leavesNothing();
});

test("a job that is too large, fails or is cancelled leaves nothing behind", async () => {
  expect(await burst(9, {})).toMatchObject({ status: 413, error: expect.stringContaining("can hold 8") });

  expect((await burst(5, { failing: 4 })).error).toMatch(/Member 4 failed.*rank 4 gave up/);
  await leavesNothing();
  letGo();

  const cancelling = new AbortController();
  const cancelled = burst(5, {}, cancelling.signal).catch((error) => error.name);
  await haveMet(5);
  cancelling.abort();
  expect(await cancelled).toBe("AbortError");
  await leavesNothing();
});
