import { deepStrictEqual } from "node:assert";
import { inParallel } from "@fireworks/core";
import { postJson } from "../http.ts";
import { Installation } from "../installation.ts";
import { spread, timed, workloadPath } from "../measure.ts";
import { atLeast, atMost } from "../report/section.ts";
import { fillStore } from "./filled-store.ts";
import { PLAIN_PROXY, startPlain } from "./plain-server.ts";
import type { Suite } from "./suite.ts";

const CONNECTIONS = 8;
const CALLS_PER_TURN = 4000;
const WARM_UP_TURNS = 2;
const LATENCY_CALLS = 1000;
const STORED = { functions: 1000, records: 100_000 };

type Caller = (id: number) => Promise<{ status: number | undefined; text: string }>;

async function checkedCall(caller: Caller, id: number): Promise<void> {
  const { status, text } = await caller(id);
  deepStrictEqual([status, JSON.parse(text)], [200, { id }]);
}

async function startEcho(stack: AsyncDisposableStack, settings: NodeJS.ProcessEnv): Promise<Installation> {
  const platform = stack.use(await Installation.start(settings));
  await platform.deploy(workloadPath("echo.js"), "--spares", "0");
  await platform.call("echo");
  return platform;
}

export const control: Suite = async (stack, { rounds }) => {
  const small = await startEcho(stack, { FW_VMM: "process" });
  const large = await startEcho(stack, { FW_VMM: "process" });
  await fillStore(large, STORED);
  const callerOf =
    (platform: Installation): Caller =>
    (id) =>
      platform.exchange("echo", { id });
  const { port: handlerPort } = await startPlain(stack, PLAIN_PROXY);
  const { port: proxyPort } = await startPlain(stack, PLAIN_PROXY, [handlerPort]);
  const proxyUrl = `http://127.0.0.1:${proxyPort}/fn/echo`;

  const sizes = [
    { variant: "1 function, 1 record", caller: callerOf(small), times: [] as number[] },
    { variant: "1,000 functions, 100,000 records", caller: callerOf(large), times: [] as number[] },
  ];
  // Here and below, the calls and turns with negative numbers warm up, and are not counted.
  for (let id = -LATENCY_CALLS; id < rounds * LATENCY_CALLS; id++) {
    for (const { caller, times } of sizes) {
      const { ms } = await timed(() => checkedCall(caller, id));
      if (id >= 0) times.push(ms);
    }
  }

  const servers = [
    { variant: "the host's own sandbox", caller: callerOf(await startEcho(stack, {})), rates: [] as number[] },
    { variant: "the process sandbox", caller: callerOf(small), rates: [] as number[] },
    { variant: "fastify proxy", caller: (id: number) => postJson(proxyUrl, { id }), rates: [] as number[] },
  ];
  for (let turn = -WARM_UP_TURNS; turn < rounds; turn++) {
    for (const { caller, rates } of servers) {
      const { ms } = await timed(() => inParallel(CALLS_PER_TURN, CONNECTIONS, (id) => checkedCall(caller, id)));
      if (turn >= 0) rates.push((1000 * CALLS_PER_TURN) / ms);
    }
  }

  const throughput = servers.map(({ variant, rates }) => ({
    variant,
    median: spread(rates).median,
    runs: rates.length,
  }));
  const latency = sizes.map(({ variant, times }) => ({ variant, ...spread(times) }));
  const [inSandbox, inProcess, proxied] = throughput.map(({ median }) => median) as [number, number, number];
  const [withLittle, withMuch] = latency.map(({ median }) => median) as [number, number];
  return [
    {
      id: "throughput",
      title: "Warm throughput, in calls a second",
      method: `${CALLS_PER_TURN} echo calls over ${CONNECTIONS} connections. Fireworks stores a record of each. The proxy forwards to one process that serves the same handler.`,
      rows: throughput,
      targets: [
        atLeast("throughput / fastify proxy's", inSandbox / proxied, 0.5),
        atLeast("throughput with the process sandbox / fastify proxy's", inProcess / proxied, 0.5),
      ],
    },
    {
      id: "scale",
      title: "A warm call with the process sandbox, by what is stored, in ms",
      method: "Two platforms are called in turn, at native speed. Each call adds a record to what they started with.",
      rows: latency,
      targets: [atMost("latency with much stored / with little", withMuch / withLittle, 1.1)],
    },
  ];
};
