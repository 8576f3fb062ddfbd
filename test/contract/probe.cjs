// The function that the contract loads. Each call names one of its deeds.
const { spawn } = require("node:child_process");
const { randomUUID } = require("node:crypto");
const fs = require("node:fs");
const { Worker } = require("node:worker_threads");

const MMDS = "http://169.254.77.1";
const ticks = new Int32Array(new SharedArrayBuffer(4));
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
