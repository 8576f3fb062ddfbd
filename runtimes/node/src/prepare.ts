/** Pays, once for a base snapshot, the costs that Node and V8 would otherwise pay in each deploy or each clone. */
import crypto from "node:crypto";
import { once } from "node:events";
import { mkdirSync, mkdtempDisposableSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer, get } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import path from "node:path";
import { Writable } from "node:stream";
import { text } from "node:stream/consumers";
import { createSecureContext } from "node:tls";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import type { AgentMessage, AnnotatedFile, Manifest } from "@fireworks/core";
import { Agent, type FunctionRequest } from "./agent.ts";
import { SEED_BYTES } from "./channel.ts";
import { closeConnections } from "./connections.ts";
import { MANIFEST } from "./modules.ts";
import type { PendingWork } from "./pending-work.ts";
import type { Invoke } from "./styles/call.ts";
import { objectsOfPlatform } from "./watch/platform.ts";

const LOOPBACK_MS = 30_000;
const CALLS = 8;

const BUILTINS = ["assert", "child_process", "dns", "https", "os", "querystring", "string_decoder", "tty", "url"];

const SUM = "__fw(0, sum); function sum(n) { let s = 0; for (let i = 0; i < n; i++) s += Math.random(); return s }";
const EMPTY_MAP = Buffer.from('{"version":3,"sources":["a.ts"],"names":[],"mappings":"AAAA"}').toString("base64");

/** A function of each format and style, already annotated. */
const REHEARSALS: Record<string, string> = {
  "openwhisk.js": `require("fireworks"); require("path"); ${SUM}
    exports.main = (p) => ({ text: \`\${[p.n].map((n) => sum(n)).join()}\`, keys: Object.keys(p).sort() })`,
  "lambda.mjs": `import "fireworks"; import "node:path"; ${SUM}
    export const handler = async (event) => ({ sum: await new Promise((done) => setTimeout(done, 0, sum(event.n))) })`,
  "fetch.ts": `${SUM} new Error().stack; exports.fetch = async (request) => Response.json([sum(9), await request.json()])
    //# sourceMappingURL=data:application/json;base64,${EMPTY_MAP}`,
  "server.js": `${SUM} module.exports = require("http").createServer((request, response) => {
    request.resume().on("end", () => response.setHeader("content-type", "text/plain").end(String(sum(9))));
  })`,
};

const INPUT = JSON.stringify({
  n: 9,
  rawPath: "/",
  headers: { "content-type": "application/json" },
  requestContext: { http: { method: "POST" } },
  body: "{}",
});

/** V8 forgets a shape that no object has. */
const keptShapes = new Map<boolean, Invoke>();

export async function prepare(work: PendingWork): Promise<void> {
  for (const name of BUILTINS) process.getBuiltinModule(name);
  useConsole();
  await useCrypto();
  await useLoopback();
  for (const [file, source] of Object.entries(REHEARSALS)) await rehearse(file, source, work);
  work.hasBackground = false;
  objectsOfPlatform();
}

function useConsole(): void {
  const discarded = new console.Console(new Writable({ write: (_chunk, _encoding, done) => done() }));
  discarded.log("%s %d", "text", 1, { list: [new Date().toISOString(), (1.5).toLocaleString()] }, new Error("message"));
  for (const stream of [process.stdout, process.stderr]) stream.write("");
}

/** This also starts the thread pool, which must exist before the first park. */
async function useCrypto(): Promise<void> {
  createSecureContext();
  crypto.createHmac("sha256", crypto.randomBytes(16)).update(crypto.hash("sha1", "text")).digest("hex");
  globalThis.crypto.getRandomValues(new Uint8Array(16));
  await Promise.all([
    promisify(crypto.randomBytes)(16),
    promisify(gzip)("text"),
    readFile(path.join(__dirname, "addon.node")),
  ]);
}

/** Loads undici and compiles its WebAssembly parser. */
async function useLoopback(): Promise<void> {
  const signal = AbortSignal.timeout(LOOPBACK_MS);
  const server = createServer((request, response) => request.resume().on("end", () => response.end("{}")));
  try {
    await once(server.listen(0, "127.0.0.1"), "listening", { signal });
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
    await (await fetch(url, { signal })).json();
    await (await fetch(url, { method: "POST", body: "{}", signal })).text();
    await text((await once(get(url, { signal }), "response"))[0]);
  } catch (error) {
    // Without a loopback interface a function's first request is slower, and no worse.
    if (signal.aborted) throw error;
  } finally {
    server.close();
    await closeConnections();
  }
}

/** Parsed from text, with the host's keys in the host's order, so that V8 has seen the shapes of a real request. */
function invokeRequest(warmup: boolean): Invoke {
  const deadline = Date.now() + LOOPBACK_MS;
  const env = { __OW_ACTIVATION_ID: "0", __OW_TRANSACTION_ID: "0", __OW_DEADLINE: String(deadline) };
  const request: Invoke = {
    type: "invoke",
    env: warmup ? { ...env, FW_WARMUP: "1" } : env,
    warmup,
    activationId: "0",
    functionName: "prepare",
    functionVersion: "0",
    memoryMb: 0,
    deadline,
    maxResultBytes: 1024,
    maxStreamBytes: 0,
    rehearsal: false,
  };
  const parsed: Invoke = JSON.parse(JSON.stringify(request));
  keptShapes.set(warmup, parsed);
  return parsed;
}

/** Takes a small function through all that a deploy and a clone do. */
async function rehearse(file: string, source: string, work: PendingWork): Promise<void> {
  using folder = mkdtempDisposableSync(path.join(tmpdir(), "fw-prepare-"));
  const output = path.join(path.dirname(MANIFEST), "0.js");
  const format = file.endsWith(".mjs") ? "module" : "commonjs";
  const annotated: AnnotatedFile = { output, format, transpiled: file.endsWith(".ts"), imports: {} };
  const sites = [[{ name: "sum", hasLoop: true }]];
  const manifest: Manifest = { files: { [file]: annotated }, sites, skipped: [], isServer: false };
  mkdirSync(path.join(folder.path, path.dirname(MANIFEST)), { recursive: true });
  for (const [name, content] of Object.entries({
    [file]: "",
    [output]: source,
    [MANIFEST]: JSON.stringify(manifest),
  })) {
    writeFileSync(path.join(folder.path, name), content);
  }

  let fault: string | undefined;
  const send = (message: AgentMessage, body = ""): void => {
    if (message.type === "failed") fault ??= message.message;
    if (message.type === "result" && message.status !== "success") fault ??= body;
  };
  using agent = new Agent({ send, sendAll() {}, awaitRestore: () => crypto.randomBytes(SEED_BYTES) }, work);
  const serve = (request: FunctionRequest) => new Promise<void>((resolve) => agent.serve(request, INPUT, resolve));
  const invoke = async (warmup: boolean): Promise<void> => {
    for (let call = 0; call < CALLS / 2; call++) await serve(invokeRequest(warmup));
  };

  const directory = process.cwd();
  await serve({ type: "load", root: folder.path, entry: file, jit: true, env: {}, withheldSecrets: [] });
  process.chdir(directory);
  await invoke(true);
  await serve({ type: "optimize", profiles: [], budgetMs: LOOPBACK_MS });
  await invoke(false);
  await serve({ type: "hooks", phase: "before-snapshot", env: {} });
  await serve({ type: "park" });
  if (fault) throw new Error(`The rehearsal of ${file} failed: ${fault}`);
}
