import { deepStrictEqual } from "node:assert";
import { once } from "node:events";
import { cp } from "node:fs/promises";
import { join } from "node:path";
import { inParallel } from "@fireworks/core";
import { run } from "@fireworks/native";
import { postJson } from "../http.ts";
import { Installation, type Status } from "../installation.ts";
import { spread, timed, workloadPath } from "../measure.ts";
import { atLeast, atMost, type Section } from "../report/section.ts";
import { PLAIN_PROXY, startPlain } from "./plain-server.ts";
import type { Suite } from "./suite.ts";

const CONNECTIONS = 64;
const REQUESTS_PER_TURN = 10_000;
const WARM_UP_TURNS = 2;
const SOCKETS = 1000;
const SOCKETS_AT_ONCE = 8;
const INSTALL_MS = 300_000;
const SOCKET_MS = 60_000;

async function requestsPerSecond(url: string): Promise<number> {
  const { ms } = await timed(() =>
    inParallel(REQUESTS_PER_TURN, CONNECTIONS, async (id) => {
      const { status, text } = await postJson(url, { id });
      deepStrictEqual([status, JSON.parse(text)], [200, { id }]);
    }),
  );
  return (1000 * REQUESTS_PER_TURN) / ms;
}

async function throughput(
  stack: AsyncDisposableStack,
  folder: string,
  appUrl: string,
  rounds: number,
): Promise<Section> {
  await run("npm", ["install", "--no-audit", "--no-fund"], { cwd: folder, timeoutMs: INSTALL_MS });
  const { port: appPort } = await startPlain(stack, join(folder, "index.js"), [], { env: { PORT: "0" } });
  const { port: proxyPort } = await startPlain(stack, PLAIN_PROXY, [appPort]);
  const servers = [
    { variant: "Fireworks", url: `${appUrl}/echo`, rates: [] as number[] },
    {
      variant: "a plain process behind a fastify proxy",
      url: `http://127.0.0.1:${proxyPort}/fn/echo`,
      rates: [] as number[],
    },
  ];
  // The turns with negative numbers warm up, and are not counted.
  for (let turn = -WARM_UP_TURNS; turn < rounds; turn++) {
    for (const { url, rates } of servers) {
      const rate = await requestsPerSecond(url);
      if (turn >= 0) rates.push(rate);
    }
  }
  const rows = servers.map(({ variant, rates }) => ({ variant, median: spread(rates).median, runs: rates.length }));
  const [own, plain] = rows.map(({ median }) => median);
  return {
    id: "web-throughput",
    title: "A warm Express app, in requests a second",
    method: `${REQUESTS_PER_TURN} JSON echoes over ${CONNECTIONS} connections, to each in turn. Fireworks stores a record of each. The client shares the machine.`,
    rows,
    targets: [atLeast("Express app / the same behind a fastify proxy", Number(own) / Number(plain), 0.4)],
  };
}

async function idleSockets(platform: Installation, appUrl: string): Promise<Section> {
  using stack = new DisposableStack();
  const sockets: WebSocket[] = [];
  await inParallel(SOCKETS, SOCKETS_AT_ONCE, async () => {
    const socket = stack.adopt(new WebSocket(appUrl.replace("http", "ws")), (opened) => opened.close());
    await once(socket, "open", { signal: AbortSignal.timeout(SOCKET_MS) });
    sockets.push(socket);
  });
  // The app answers any message with the number of sockets in its clone.
  let fewestTogether = SOCKETS;
  for (const socket of sockets) {
    socket.send("");
    const [{ data }] = await once(socket, "message", { signal: AbortSignal.timeout(SOCKET_MS) });
    fewestTogether = Math.min(fewestTogether, Number(data));
  }
  const { clones } = await platform.json<Status>("status");
  return {
    id: "web-sockets",
    title: "Idle WebSockets",
    method: `${SOCKETS} are opened, ${SOCKETS_AT_ONCE} at a time, to an app with the default memory and one clone. Each is then asked how many its clone holds.`,
    rows: [{ variant: "Express and ws", sockets: fewestTogether, clones: clones.busy }],
    targets: [atMost("sockets that are not in the one clone", SOCKETS - fewestTogether, 0)],
  };
}

export const web: Suite = async (stack, { rounds }) => {
  const platform = stack.use(await Installation.start());
  const folder = join(platform.folder, "express");
  await cp(workloadPath("express"), folder, { recursive: true });
  const { url } = await platform.deploy(folder, "--public");
  const single = await platform.deploy(folder, "--name", "single", "--public", "--max-clones", "1");
  const sockets = await idleSockets(platform, single.url);
  return [await throughput(stack, folder, url, rounds), sockets];
};
