// The function that the contract loads. Each call names one of its deeds.
const { spawn } = require("node:child_process");
const { randomUUID } = require("node:crypto");
const { once } = require("node:events");
const fs = require("node:fs");
const os = require("node:os");
const { setTimeout: sleep } = require("node:timers/promises");
const { Worker } = require("node:worker_threads");

const MMDS = "http://169.254.77.1";
/** Lets another thread get as far as it can. */
const SETTLE_MS = 200;
const ticks = new Int32Array(new SharedArrayBuffer(4));
const endedWaits = new Int32Array(new SharedArrayBuffer(4));
let rings = 0;
let calls = 0;

function kernelRandom() {
  const bytes = Buffer.alloc(16);
  const device = fs.openSync("/dev/urandom", "r");
  fs.readSync(device, bytes);
  fs.closeSync(device);
  return bytes.toString("hex");
}

const deeds = {
  echo({ text }) {
    console.log(`out ${text}`);
    console.error(`err ${text}`);
    return { text };
  },

  exit: () => process.exit(3),

  holdSparseTable() {
    globalThis.table = Buffer.alloc(150 * 2 ** 20);
    for (let at = 0; at < globalThis.table.length; at += 2 ** 20) globalThis.table[at] = 1;
    return {};
  },

  startChild() {
    spawn("sleep", ["600"], { stdio: "ignore" }).unref();
    return {};
  },

  startThread() {
    const code = `
      const ticks = require("node:worker_threads").workerData;
      setInterval(() => Atomics.add(ticks, 0, 1), 5);`;
    new Worker(code, { eval: true, workerData: ticks }).unref();
    return deeds.awaitTick();
  },

  async awaitTick() {
    const before = Atomics.load(ticks, 0);
    while (Atomics.load(ticks, 0) === before) await new Promise((resolve) => setTimeout(resolve, 5));
    return { hasTicked: true };
  },

  note({ text }) {
    const file = fs.openSync("/tmp/notes", "a");
    fs.writeSync(file, `${text};`);
    fs.fsyncSync(file);
    fs.closeSync(file);
    calls += 1;
    return { calls, notes: fs.readFileSync("/tmp/notes", "utf8") };
  },

  draw: () => ({ kernel: kernelRandom(), runtime: randomUUID() }),

  now: () => ({ now: Date.now() }),

  clocks: () => ({ wall: Date.now(), monotonic: performance.now(), boot: os.uptime() * 1000 }),

  /** Starts a repeating timer, and a thread that waits until a deadline which the kernel holds as an absolute time. */
  async setAlarms({ afterMs }) {
    setInterval(() => {
      rings += 1;
    }, afterMs).unref();
    const code = `
      const { parentPort, workerData } = require("node:worker_threads");
      parentPort.postMessage("waiting");
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, workerData.afterMs);
      Atomics.add(workerData.endedWaits, 0, 1);`;
    const worker = new Worker(code, { eval: true, workerData: { afterMs, endedWaits } });
    await once(worker, "message");
    worker.unref();
    await sleep(SETTLE_MS);
    return {};
  },

  async alarms() {
    await sleep(SETTLE_MS);
    return { rings, endedWaits: Atomics.load(endedWaits, 0) };
  },

  knock: ({ url }) =>
    fetch(url, { signal: AbortSignal.timeout(30_000) }).then(
      () => ({ isReached: true }),
      () => ({ isReached: false }),
    ),

  async mmds() {
    const lifetime = { "X-metadata-token-ttl-seconds": "60" };
    const session = await fetch(`${MMDS}/latest/api/token`, { method: "PUT", headers: lifetime });
    const headers = { "X-metadata-token": await session.text(), Accept: "application/json" };
    const withToken = await fetch(`${MMDS}/fireworks`, { headers });
    const withoutToken = await fetch(`${MMDS}/fireworks`);
    return { identity: await withToken.json(), withoutToken: withoutToken.status };
  },

  hoard() {
    const kept = [];
    for (;;) kept.push(Buffer.alloc(2 ** 22, 1));
  },
};

exports.main = (parameters) => deeds[parameters.deed](parameters);
