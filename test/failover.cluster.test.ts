import { randomBytes, randomUUID } from "node:crypto";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { connect } from "node:tls";
import { Installation } from "@fireworks/benchmarks";
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from "vitest";
import { expectText, launchBrowser, openConsole } from "./support/browser.ts";
import { openHost, openLan, SERVICES_ADDRESS, WITNESS_PORT } from "./support/cluster-hosts.ts";
import { eventually } from "./support/platform.ts";
import { useServices } from "./support/services.ts";
import { ASGI, connectWebSocket, echoOf, expectStreamsBothWays, get } from "./support/web-apps.ts";

const lan = new AsyncDisposableStack();
afterAll(() => lan.disposeAsync());
const services = useServices(["--host", SERVICES_ADDRESS], () => openLan(lan));
const stack = new AsyncDisposableStack();
afterAll(() => stack.disposeAsync());

/** Each caller of `underLoad` makes at least so many calls, so that the last test has its records on any machine. */
const LEAST_CALLS_PER_CALLER = 5;
/** The records of the alarm's feed action and of its trigger's firings. No function runs for these. */
const ALARM_FEED_RECORDS = ["alarm", "tick"];

const source = (version) => `const http = require("http");
  exports.main = async ({ id, text }) => {
    const url = "http://host.fw.internal:${WITNESS_PORT}/" + [process.env.__OW_ACTIVATION_ID, id].join("/");
    await new Promise((done, fail) => http.get(url, { agent: false }, (reply) => done(reply.resume())).on("error", fail));
    return { id, text, version: "${version}" };
  }`;

/** Every time that user code ran. */
const runs = [];
/** The ids of this test's calls that were made with `hold`. Each run of one waits for its `release`. */
const heldIds = new Set();
/** Every call that a controller accepted, by activation id. */
const accepted = new Map();
/** Undoes what the present test has done to the cluster. */
let repairs: AsyncDisposableStack;
let [controllers, invokers, client, key] = [];

beforeAll(async () => {
  const shared = {
    key: randomBytes(32),
    settings: { ...services.variables, FW_LOST_SECONDS: "8", FW_MEMORY_MB: "2000" },
  };
  const open = (name, role, number, own = {}) => {
    const witness = ({ url }, response) => {
      const [, activationId, id] = url.split("/");
      runs.push({ activationId, id, host: name, release: () => response.end() });
      if (!heldIds.has(id)) response.end();
    };
    return openHost(stack, { ...shared, settings: { ...shared.settings, ...own }, name, role, number, witness });
  };
  controllers = [await open("c1", "controller", 11), await open("c2", "controller", 12)];
  // The one that joins later runs microVMs.
  invokers = [
    await open("i1", "invoker", 21),
    await open("i2", "invoker", 22),
    await open("i3", "invoker", 23, { FW_VMM: "qemu" }),
  ];
  [{ key }] = await Promise.all([...controllers, invokers[0], invokers[1]].map((host) => host.start()));
  client = stack.use(await Installation.create());
  await deploy(controllers[0], "work", "1", "--spares", "1");
  await deploy(controllers[1], "single", "1", "--max-clones", "1", "--spares", "1", "--timeout", "600");
  await deploy(controllers[1], "again", "1", "--retries", "1", "--spares", "0", "--timeout", "600");
});

beforeEach(() => {
  repairs = new AsyncDisposableStack();
});

// The tests share one cluster, so each must leave it whole, however far it got.
afterEach(async ({ task }) => {
  const hasFailed = task.result.state === "fail";
  if (hasFailed) printLogs();
  // A held call that is still in a queue must not wait when its turn comes.
  heldIds.clear();
  for (const run of runs) run.release();
  await repairs.disposeAsync();
  if (hasFailed) await isWhole();
});

function printLogs() {
  for (const host of [...controllers, ...invokers]) {
    const withoutStacks = host.log().replace(/"stack":".*?[^\\]"/g, "");
    console.error(host.name, withoutStacks.slice(-2500));
  }
}

/** Returns a function that makes the repair. If the test has not called it by its end, it is called then. */
function repairLater(repair) {
  let repaired: Promise<unknown> | undefined;
  const repairOnce = () => {
    repaired ??= repair();
    return repaired;
  };
  repairs.defer(repairOnce);
  return repairOnce;
}

/** Returns the function that starts the host again. */
async function kill(host) {
  await host.signal("SIGKILL");
  return repairLater(() => host.start());
}

/** Returns the function that reconnects the host. */
async function cutOff(host) {
  await host.cutOff();
  return repairLater(() => host.reconnect());
}

/** Returns the function that starts the service again. */
async function stopService(name) {
  const restart = repairLater(() => services.up(name));
  await services.down(name);
  return restart;
}

async function fw(controller, ...args) {
  const { status, stdout, stderr } = await client.run([...args, "--json"], "", { FW_URL: controller.url, FW_KEY: key });
  expect(status, stderr).toBe(0);
  return JSON.parse(stdout);
}

async function deploy(controller, name, version, ...flags) {
  await client.write({ [`${name}.js`]: source(version) });
  return fw(controller, "deploy", `${name}.js`, "--no-warmup", "--allow", `host:${WITNESS_PORT}`, ...flags);
}

async function api(controller, path, body?: object, patienceMs = 120_000) {
  const init = { headers: { authorization: `Bearer ${key}` }, signal: AbortSignal.timeout(patienceMs) };
  const reply = await fetch(`${controller.url}/api/v1/${path}`, {
    ...init,
    ...(body && { method: "POST", body: JSON.stringify(body) }),
  });
  return { status: reply.status, json: await reply.json() };
}

async function invoke(controller, name, options = {}) {
  const { id = randomUUID(), wait = false, hold = false, patienceMs, ...parameters } = options;
  if (hold) heldIds.add(id);
  const reply = await api(controller, `namespaces/_/actions/${name}?wait=${wait}`, { id, ...parameters }, patienceMs);
  if (reply.json.activationId) accepted.set(reply.json.activationId, { id, replied: reply.json.response });
  return { ...reply, id, activationId: reply.json.activationId };
}

const runsOf = ({ id }) => runs.filter((run) => run.id === id);
const hasRun = (call, times = 1) => eventually(() => expect(runsOf(call)).toHaveLength(times));
const invokerNamed = (name) => invokers.find((host) => host.name === name);

const recordOf = ({ activationId }, controller = controllers[1]) =>
  eventually(async () => {
    const { status, json } = await api(controller, `namespaces/_/activations/${activationId}`);
    expect(status).toBe(200);
    return json;
  });

/** Both controllers see three invokers, each with every snapshot, and serve. */
const isWhole = () =>
  eventually(async () => {
    for (const controller of controllers) {
      const { json } = await api(controller, "status", undefined, 5000);
      expect(json).toMatchObject({
        controllers: ["c1", "c2"],
        invokers: Array(3).fill({ state: "ready", snapshots: 3 }),
      });
      expect((await invoke(controller, "work", { wait: true })).status).toBe(200);
    }
  });

/** Calls of both kinds through both controllers, until the test ends. */
function underLoad() {
  let isOn = true;
  const callers = controllers.flatMap((controller) => [true, false].map((wait) => ({ controller, wait, calls: 0 })));
  const loops = callers.map(async (caller) => {
    while (isOn) {
      // A call fails while its controller or a service is down.
      const call = await invoke(caller.controller, "work", { wait: caller.wait, patienceMs: 30_000 }).catch(() => {});
      if (call?.activationId) caller.calls++;
      await sleep(300);
    }
  });
  repairs.defer(async () => {
    try {
      await eventually(() => {
        for (const { calls } of callers) expect(calls).toBeGreaterThanOrEqual(LEAST_CALLS_PER_CALLER);
      });
    } finally {
      isOn = false;
      await Promise.all(loops);
    }
  });
}

/** Has a call hold the one clone of `single` on each invoker, and queues more behind each. */
async function blockEveryInvoker() {
  const held = [];
  for (const _ of invokers) {
    const call = await invoke(controllers[0], "single", { hold: true });
    await hasRun(call);
    held.push(call);
  }
  const queued = await Promise.all(Array.from({ length: 9 }, () => invoke(controllers[0], "single")));
  await eventually(async () => {
    const { json } = await api(controllers[0], "status");
    for (const { id, queued: waiting } of json.invokers) expect(waiting, id).toBeGreaterThan(0);
  });
  return { held, queued };
}

test("an invoker joins by starting, builds its snapshots before any call, and fw status lists it", async () => {
  await invokers[2].start();
  await eventually(async () => {
    const status = await fw(controllers[0], "status");
    expect(status.invokers).toMatchObject(["i1", "i2", "i3"].map((id) => ({ id, snapshots: 3, clones: { spare: 2 } })));
  });
  expect(runs).toEqual([]);
});

test("beyond loopback both services use TLS, with a certificate that only the settings make trusted", async () => {
  const { FW_KAFKA, FW_COUCHDB } = services.variables;
  for (const url of [`tls://${FW_KAFKA}`, FW_COUCHDB]) {
    const socket = connect({ host: SERVICES_ADDRESS, port: Number(new URL(url).port) });
    await expect(once(socket, "secureConnect")).rejects.toThrow(/self.signed/);
  }
});

test("calls return to the warm clone", async () => {
  const first = await invoke(controllers[0], "again", { wait: true });
  const second = await invoke(controllers[0], "again", { wait: true });
  expect([first.json.startKind, second.json.startKind, runsOf(second)[0].host]).toEqual([
    "snapshot",
    "warm",
    runsOf(first)[0].host,
  ]);
});

test("under load on both controllers, a version takes a share and then all calls, and no call fails", async () => {
  const replies = [];
  let isOn = true;
  const loops = controllers.map(async (controller) => {
    for (; isOn; await sleep(100)) replies.push(await invoke(controller, "work", { wait: true }));
  });
  const stop = repairLater(async () => {
    isOn = false;
    await Promise.all(loops);
  });
  const versionsFrom = (index) => new Set(replies.slice(index).map(({ json }) => json.response?.result.version));
  const { version } = await deploy(controllers[0], "work", "2", "--spares", "1", "--no-promote");
  expect(versionsFrom(0)).toEqual(new Set(["1"]));

  await fw(controllers[0], "promote", "work", version, "--weight", "50");
  const sharedFrom = replies.length;
  await eventually(() => expect(versionsFrom(sharedFrom)).toEqual(new Set(["1", "2"])));
  await fw(controllers[1], "promote", "work", version);
  for (const controller of controllers) {
    expect((await invoke(controller, "work", { wait: true })).json.response.result.version).toBe("2");
  }
  await stop();
  expect(replies.filter(({ status }) => status !== 200)).toEqual([]);
  await isWhole();
});

test("a key that is made or revoked on one controller holds at once on the other", async () => {
  const made = await fw(controllers[0], "key", "create", "--scope", "read");
  const headers = { authorization: `Bearer ${made.key}` };
  const status = async () => (await fetch(`${controllers[1].url}/api/v1/namespaces/_/actions`, { headers })).status;
  expect(await status()).toBe(200);
  await fw(controllers[0], "key", "revoke", made.id);
  expect(await status()).toBe(401);
});

test("parameters and results larger than a Kafka message arrive whole", async () => {
  const text = randomBytes(1_500_000).toString("hex");
  const call = await invoke(controllers[0], "work", { wait: true, text });
  expect([call.json, await recordOf(call)].map(({ response }) => response.result.text === text)).toEqual([true, true]);
});

test("calls that wait behind long ones move to the invoker whose clone comes free", async () => {
  const { held, queued } = await blockEveryInvoker();
  const [freed] = runsOf(held[0]);
  freed.release();
  for (const call of queued) expect((await recordOf(call)).response.success).toBe(true);
  expect(queued.map((call) => runsOf(call).map(({ host }) => host))).toEqual(queued.map(() => [freed.host]));
});

test("when an invoker is killed, what had started there fails, and what had not runs elsewhere", async () => {
  underLoad();
  const { held, queued } = await blockEveryInvoker();
  const retried = await invoke(controllers[0], "again", { hold: true });
  await hasRun(retried);
  const victim = invokerNamed(runsOf(retried)[0].host);

  const restart = await kill(victim);
  for (const call of held) runsOf(call)[0].release();
  await hasRun(retried, 2);
  runsOf(retried)[1].release();
  expect(await recordOf(retried)).toMatchObject({ attempts: 2, response: { success: true } });
  for (const call of queued) expect((await recordOf(call)).response.result).toMatchObject({ id: call.id });
  for (const call of held) {
    expect((await recordOf(call)).failure?.code).toBe(
      runsOf(call)[0].host === victim.name ? "INVOKER_LOST" : undefined,
    );
  }
  await restart();
  await isWhole();
});

test("a call and a sequence outlive the controller that accepted them", async () => {
  underLoad();
  await fw(controllers[0], "sequence", "twice", "single", "single");
  const call = await invoke(controllers[0], "single", { hold: true });
  const sequence = await invoke(controllers[0], "twice", { hold: true });
  await hasRun(call);
  await hasRun(sequence);
  const restart = await kill(controllers[0]);
  runsOf(call)[0].release();
  expect((await recordOf(call)).response.success).toBe(true);
  // The other controller cannot know that the first step is running, and sends a copy of it.
  await eventually(() => expect(controllers[1].log()).toContain("going on with a sequence"));
  heldIds.clear();
  runsOf(sequence)[0].release();
  const { response, logs } = await recordOf(sequence);
  expect([response.success, logs]).toEqual([true, runsOf(sequence).map(({ activationId }) => activationId)]);
  expect(logs).toHaveLength(2);
  await restart();
  await isWhole();
});

test("a controller that is cut off fences nobody, and comes back by itself", async () => {
  underLoad();
  const call = await invoke(controllers[1], "single", { hold: true });
  await hasRun(call);
  const reconnect = await cutOff(controllers[0]);
  await eventually(async () => expect((await api(controllers[1], "status")).json.controllers).toEqual(["c2"]));
  await sleep(8000);
  await reconnect();
  await isWhole();
  runsOf(call)[0].release();
  expect((await recordOf(call)).response.success).toBe(true);
});

test("an invoker that is cut off never starts what was placed elsewhere, and joins again", async () => {
  underLoad();
  const { held, queued } = await blockEveryInvoker();
  const reconnect = await cutOff(invokers[0]);
  // Its clone comes free, and its queue is next in line.
  for (const call of held) runsOf(call)[0].release();
  for (const call of queued) expect((await recordOf(call)).response.success).toBe(true);
  await reconnect();
  await isWhole();
  expect(queued.map((call) => runsOf(call).map(({ host }) => host !== "i1"))).toEqual(queued.map(() => [true]));
});

test("while Kafka is down calls get a 503 that names it, and one in flight is answered afterwards", async () => {
  underLoad();
  const [id, before] = [randomUUID(), controllers[0].log().length];
  const inFlight = invoke(controllers[0], "single", { wait: true, hold: true, id });
  await hasRun({ id });
  const restartKafka = await stopService("kafka");
  expect(await invoke(controllers[0], "work")).toMatchObject({
    status: 503,
    json: { error: expect.stringContaining("Kafka") },
  });
  runsOf({ id })[0].release();
  await restartKafka();
  expect((await inFlight).status).toBe(200);
  await isWhole();
  expect(controllers[0].log().slice(before)).not.toContain("taking over");
});

test("while CouchDB is down calls go on, reads get a 503 that names it, and the records are written afterwards", async () => {
  underLoad();
  const restartCouchDb = await stopService("couchdb");
  const call = await invoke(controllers[0], "work", { wait: true });
  expect(call.status).toBe(200);
  expect(await api(controllers[0], "namespaces/_/activations")).toMatchObject({
    status: 503,
    json: { error: expect.stringContaining("CouchDB") },
  });
  // Now only Kafka has that call's result.
  const victim = invokerNamed(runsOf(call)[0].host);
  const restart = await kill(victim);
  await restartCouchDb();
  expect((await recordOf(call)).response.result).toMatchObject({ id: call.id });
  await restart();
  await isWhole();
});

test("an alarm fires once for each time, with two controllers and when the one in charge is killed", async () => {
  const firings = async () => (await api(controllers[1], "namespaces/_/activations?name=tick&limit=200")).json;
  await fw(
    controllers[1],
    "trigger",
    "create",
    "tick",
    "--action",
    "work",
    "--cron",
    "*/3 * * * * *",
    "--payload",
    '{"id":"tick"}',
  );
  const deleteTrigger = repairLater(() => fw(controllers[1], "trigger", "delete", "tick"));
  const began = Date.now();
  await eventually(async () => expect((await firings()).length).toBeGreaterThan(2));
  const restart = await kill(controllers[0]);
  const before = (await firings()).length;
  await eventually(async () => expect((await firings()).length).toBeGreaterThan(before + 1));
  await restart();
  await deleteTrigger();
  expect((await firings()).length).toBeLessThanOrEqual(2 + (Date.now() - began) / 3000);
  await isWhole();
});

/** Cuts another invoker off for a moment, so that the console has one in each state. */
async function expectConsoleShowsStates(leaver) {
  await using browser = await launchBrowser();
  const page = await openConsole(browser, { url: controllers[0].url, key }, "#/cluster");
  const [silent, ready] = invokers.filter((host) => host !== leaver);
  const reconnect = await cutOff(silent);
  const rows = [`${leaver.name} draining`, `${silent.name} silent`, `${ready.name} ready`].sort();
  await expectText(page, "Invokers", new RegExp(rows.join(" .* ")));
  await reconnect();
  await expectText(page, "Invokers", `${silent.name} ready`);
}

test("on SIGTERM an invoker takes no more calls, and finishes those that it has, and the console shows that", async () => {
  underLoad();
  const call = await invoke(controllers[0], "single", { hold: true });
  await hasRun(call);
  const leaver = invokerNamed(runsOf(call)[0].host);
  const exit = leaver.signal("SIGTERM");
  repairLater(async () => {
    await exit;
    await leaver.start();
  });
  const stateOf = async () =>
    (await api(controllers[0], "status")).json.invokers.find(({ id }) => id === leaver.name)?.state;
  await eventually(async () => expect(await stateOf()).toBe("draining"));
  await expectConsoleShowsStates(leaver);
  const others = await Promise.all([1, 2, 3, 4].map(() => invoke(controllers[0], "work", { wait: true })));
  expect(others.map((other) => runsOf(other)[0].host)).not.toContain(leaver.name);
  runsOf(call)[0].release();
  expect([await exit, (await recordOf(call)).response.success]).toEqual([0, true]);
  await eventually(async () => expect(await stateOf()).toBeUndefined());
});

test("a web app streams both ways and holds a WebSocket, through a controller on another host", async () => {
  await client.write({ "site.py": ASGI });
  await fw(controllers[0], "deploy", "site.py", "--public", "--no-warmup", "--spares", "0");
  const app = `${controllers[1].url}/fn/site`;
  const socket = await connectWebSocket(app);
  await expectStreamsBothWays(app, 128);
  expect(await echoOf(socket, "still here")).toBe("still here!");
  const { id } = await get(`${app}/absent`);
  expect((await api(controllers[1], `namespaces/_/activations/${id}`)).json.http.status).toBe(404);

  const asInvoker = { connection: "upgrade", upgrade: "fireworks-streams", "x-fw-stream-key": "0".repeat(64) };
  expect((await get(controllers[1].url, { headers: asInvoker })).status).toBe(401);
  socket.close();
  await fw(controllers[0], "delete", "site");
});

test("every accepted call has exactly one record, which fits what ran, and nothing ran twice unasked", async () => {
  const due = new Set([...accepted.keys(), ...runs.map(({ activationId }) => activationId)]);
  const records = await eventually(async () => {
    const listed = [];
    for (let page = [undefined]; page.length > 0; listed.push(...page)) {
      page = (await api(controllers[0], `namespaces/_/activations?limit=200&docs=true&skip=${listed.length}`)).json;
    }
    expect([...due.difference(new Set(listed.map(({ activationId }) => activationId)))]).toEqual([]);
    return listed;
  });
  expect(new Set(records.map(({ activationId }) => activationId)).size).toBe(records.length);

  const runsByCall = Map.groupBy(runs, ({ activationId }) => activationId);
  const runsById = Map.groupBy(runs, ({ id }) => id);
  const calls = records.filter(({ name }) => ![...ALARM_FEED_RECORDS, "site", "twice"].includes(name));
  for (const { activationId, attempts, cause, failure, response, name } of calls) {
    const ran = runsByCall.get(activationId) ?? [];
    expect(ran.length, activationId).toBeLessThanOrEqual(name === "again" ? attempts : 1);
    if (!response.success) {
      expect(failure?.code, JSON.stringify(response)).toMatch(/^(INVOKER_LOST|SERVICE_UNREACHABLE)$/);
    } else if (cause) {
      // All of the alarm's calls have the same id, as have a sequence's, so it is their causes that tell them apart.
      expect(ran, activationId).toMatchObject([{ id: response.result.id }]);
      expect(
        calls.filter((call) => call.cause === cause),
        cause,
      ).toHaveLength(name === "single" ? 2 : 1);
    } else {
      expect(runsById.get(response.result.id)).toEqual(ran);
    }
    const { replied = response } = accepted.get(activationId) ?? {};
    expect(response.status).toBe(replied.status);
  }
  const failed = calls.filter(({ response }) => !response.success).length;
  console.log(`${accepted.size} calls acknowledged, ${records.length} records, ${failed} failed, ${runs.length} runs`);
  expect(calls.length - failed).toBeGreaterThan(100);
});
