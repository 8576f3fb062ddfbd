import { strictEqual } from "node:assert";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import { finished } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { KIB, LIMITS, MIB, USUAL_LIMITS } from "@fireworks/core";
import { Installation } from "../installation.ts";
import { median, timed, workloadPath } from "../measure.ts";
import { atMost } from "../report/section.ts";
import { fillStore } from "./filled-store.ts";
import type { Suite } from "./suite.ts";

const API = "api/v1/namespaces/_";
/** Just within the limit on a body, and on a result. */
const BYTES = USUAL_LIMITS.payloadBytes - 12 * KIB;
const LOG_LINES = 29_000;
const REPLY_MS = 300_000;
/** For the work that follows a reply, such as an asynchronous call's. */
const AFTERWARDS_MS = 1500;

interface Case {
  name: string;
  method?: string;
  path: string;
  /** It is made only when its turn comes, since all together would be large. */
  body?(): string | Buffer;
  type?: string;
  status?: number;
}

const repeated = (item: string, bytes = BYTES): string =>
  `[${Array(Math.floor(bytes / (item.length + 1))).fill(item)}]`;
const members = (): string => `{${Array.from({ length: BYTES / 12 }, (_, index) => `"k${index}":1`)}}`;
const binding = (value: string): string => `"parameters":[{"key":"values","value":${value}}]`;
const emitting = (asked: object) => (): string => JSON.stringify(asked);
const manyPairs = (): string =>
  JSON.stringify({
    parameters: Array.from({ length: LIMITS.definitionFields / 3 - 1 }, (_, n) => ({ key: `k${n}`, value: n })),
  });

/** Random bytes make no valid source, so the deploy is refused, but only after the code has been stored and built. */
const largestAction = (): string =>
  JSON.stringify({ exec: { kind: "nodejs", binary: true, code: largestCode().toString("base64") } });
const largestCode = (): Buffer => Buffer.concat([Buffer.from("PK\x03\x04"), randomBytes(USUAL_LIMITS.codeBytes - KIB)]);

function pipelineReport(): string {
  const attempt = { node: "encode", first: 1, worker: 1, start: 1.5, end: 2.5, outcome: "done", isCover: false };
  const attempts = Array(5000).fill(attempt);
  return JSON.stringify({ name: "run", state: "done", startedAt: 1, elapsedMs: 3, progress: 1, attempts });
}

const CASES: Case[] = [
  { name: "body: 1.5 million numbers", path: "fn/emit", body: () => `{"values":${repeated("1.0")}}` },
  { name: "body: 2 million objects", path: "fn/emit", body: () => `{"values":${repeated("{}")}}` },
  { name: "body: 500,000 members", path: "api/v1/web/guest/default/web.json", body: members },
  {
    name: "body: quotes, for a Lambda event",
    path: "fn/lambda",
    body: () => '"'.repeat(BYTES / 2),
    type: "text/plain",
  },
  {
    name: "body: a form of 20,000 fields",
    path: "fn/emit",
    body: () => Array.from({ length: LIMITS.formFields }, (_, index) => `k${index}=${"%20".repeat(100)}`).join("&"),
    type: "application/x-www-form-urlencoded",
  },
  { name: "body: asynchronous", path: `${API}/actions/emit`, body: () => `{"a":${repeated('""')}}`, status: 202 },
  {
    name: "result: 3 million numbers",
    path: `${API}/actions/emit?wait=true`,
    body: emitting({ shape: "numbers", bytes: BYTES }),
  },
  {
    name: "result: 500,000 members",
    path: "api/v1/web/guest/default/web.http",
    body: emitting({ shape: "members", bytes: BYTES }),
    status: 204,
  },
  { name: "result: a response", path: "fn/emit", body: emitting({ shape: "response", bytes: BYTES }) },
  { name: "logs: 29,000 lines", path: `${API}/actions/emit?wait=true`, body: emitting({ lines: LOG_LINES }) },
  { name: "records: those, in full", method: "GET", path: `${API}/activations?docs=true&limit=200` },
  { name: "records: the last page of 100,000", method: "GET", path: `${API}/activations?skip=99000&limit=200` },
  { name: "records: a search for text", method: "GET", path: `${API}/activations?text=absent&by=end` },
  { name: "records: their statistics", method: "GET", path: `${API}/statistics/echo` },
  { name: "records: their count", method: "GET", path: `${API}/activations?count=true` },
  {
    name: "package: 1.5 million numbers",
    method: "PUT",
    path: `${API}/packages/large?overwrite=true`,
    body: () => `{${binding(repeated("1.0"))}}`,
  },
  { name: "package: reading that", method: "GET", path: `${API}/packages/large` },
  { name: "package: 50,000 fields", method: "PUT", path: `${API}/packages/wide?overwrite=true`, body: manyPairs },
  {
    name: "action: 1.5 million numbers",
    method: "PUT",
    path: `${API}/actions/lambda?overwrite=true`,
    body: () => `{${binding(repeated("1.0"))}}`,
  },
  {
    name: "action: 100 MB of code inside",
    method: "PUT",
    path: `${API}/actions/huge`,
    body: largestAction,
    status: 400,
  },
  { name: "upload: 100 MB", path: `${API}/uploads`, body: largestCode },
  { name: "pipeline: a report of 5,000 calls", method: "PUT", path: `${API}/pipelines/run`, body: pipelineReport },
  { name: "pipeline: its timeline", method: "GET", path: `${API}/pipelines/run/timeline` },
];

/** The reply's body is dropped unread, so that this process stays free to time the others. */
async function send({ status: { url, key } }: Installation, sent: Case, body?: Buffer): Promise<void> {
  const { method = "POST", path, type = "application/json", status = 200 } = sent;
  const headers = { authorization: `Bearer ${key}`, "content-type": type };
  const outgoing = request(`${url}/${path}`, { method, headers, signal: AbortSignal.timeout(REPLY_MS) });
  const [reply] = (await once(outgoing.end(body), "response")) as [IncomingMessage];
  await finished(reply.resume());
  strictEqual(reply.statusCode, status, sent.name);
}

async function longestWaitDuring(platform: Installation, work: Promise<unknown>): Promise<number> {
  let isOver = false;
  const over = work
    .then(() => sleep(AFTERWARDS_MS))
    .finally(() => {
      isOver = true;
    });
  // A failure is thrown below. Until then it must not count as unhandled.
  over.catch(() => {});
  let longest = 0;
  while (!isOver) {
    const { ms } = await timed(() => send(platform, { name: "health", method: "GET", path: "healthz" }));
    longest = Math.max(longest, ms);
    await sleep(1);
  }
  await over;
  return longest;
}

export const stalls: Suite = async (stack, { rounds, say }) => {
  const platform = stack.use(await Installation.start());
  await platform.deploy(workloadPath("echo.js"), "--spares", "0");
  await platform.call("echo");
  await fillStore(platform, { functions: 1, records: USUAL_LIMITS.recordCount });
  const flags = ["--spares", "0", "--memory", "1024"];
  await platform.deploy(workloadPath("emit.js"), ...flags);
  await platform.deploy(workloadPath("emit.js"), "--name", "web", ...flags);
  await platform.deploy(workloadPath("emit.js"), "--name", "lambda", "--style", "lambda", ...flags);
  const annotations = ["web-export", "final"].map((key) => ({ key, value: true }));
  await platform.api("PUT", "namespaces/_/actions/web?overwrite=true", { annotations });

  const rows = [];
  for (const sent of [{ name: "nothing", path: "fn/emit" }, ...CASES] as Case[]) {
    const body = Buffer.from(sent.body?.() ?? "");
    const waits: number[] = [];
    for (let round = 0; round < rounds; round++) {
      waits.push(await longestWaitDuring(platform, send(platform, sent, body)));
    }
    rows.push({ sent: sent.name, median: median(waits), longest: Math.max(...waits) });
    say(`  ${sent.name}`);
  }
  return [
    {
      id: "stalls",
      title: "How long one tenant holds up the others, in ms",
      method: `One request at a limit, of ${Math.round(BYTES / MIB)} MB unless it says otherwise, while another client asks for /healthz every millisecond. The figure is that client's longest wait, which includes any wait for a core.`,
      rows,
      targets: [atMost("the worst median", Math.max(...rows.map((row) => row.median)), 50)],
    },
  ];
};
