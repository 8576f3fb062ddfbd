import { type ChildProcess, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import type { Duplex } from "node:stream";
import { annotate, locateEntry } from "@fireworks/annotator";
import { AgentMessage, encodeFrame, FrameDecoder, USUAL_LIMITS, withDeadline } from "@fireworks/core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { buildAgent, FLAGS, linkPackages } from "./build-agent.ts";

const REPLY_MS = 30_000;

export let built: ReturnType<typeof buildAgent>;

export function useAgent() {
  beforeAll(() => {
    built = buildAgent();
  });
  afterAll(() => built.remove());
}

/** The real agent in a process of its own, driven over its descriptors as the host drives it. */
export class Guest {
  logs = "";
  root = "";
  readonly child: ChildProcess;
  readonly inbox = [];
  #onMessage = () => {};

  constructor(env = {}, flags: string[] = []) {
    this.child = spawn(process.execPath, [...FLAGS, ...flags, built.file], {
      stdio: ["ignore", "pipe", "pipe", "pipe", "pipe"],
      env: { PATH: process.env.PATH, ...env },
    });
    const closed = once(this.child, "close");
    onTestFinished(async () => {
      this.child.kill("SIGKILL");
      for (const stream of this.child.stdio) stream?.destroy();
      await closed;
    });
    for (const stream of [this.child.stdout, this.child.stderr]) stream.on("data", (text) => (this.logs += text));
    const decoder = new FrameDecoder(USUAL_LIMITS.resultBytes);
    const deliver = (message) => {
      this.inbox.push(message);
      this.#onMessage();
    };
    this.child.stdio[3].on("error", () => {});
    this.child.stdio[3].on("data", (chunk) => {
      for (const { header, body } of decoder.push(chunk)) {
        const message = AgentMessage.parse(header);
        if (message.type === "log") this.logs += Buffer.from(body, "base64");
        else deliver({ ...message, ...(body && { value: JSON.parse(body) }) });
      }
    });
    closed.then(([code, signal]) => deliver({ type: "exited", code, signal, logs: this.logs }));
  }

  static async start(env = {}, flags: string[] = []) {
    const guest = new Guest(env, flags);
    expect(await guest.next()).toEqual({ type: "ready" });
    return guest;
  }

  async next() {
    if (this.inbox.length === 0) {
      await withDeadline(
        new Promise<void>((resolve) => (this.#onMessage = resolve)),
        REPLY_MS,
        `the agent: ${this.logs}`,
      );
    }
    return this.inbox.shift();
  }

  send(request: object, body = "") {
    (this.child.stdio[3] as Duplex).write(encodeFrame(request, body));
  }

  /** Work that an earlier call left may end at any moment, so an `idle` can come before the reply. */
  async ask(request: object, body = "") {
    this.send(request, body);
    let reply = await this.next();
    while (reply.type === "idle") reply = await this.next();
    return reply;
  }

  /** The first file is the entry. The folder is moved after annotation, as it is on its way to a guest. */
  async load(files: Record<string, string>, { packages = [], handler, jit = true, ...request } = {}) {
    const parent = mkdtempSync(path.join(tmpdir(), "fw-function-"));
    onTestFinished(() => rmSync(parent, { recursive: true }));
    const unpacked = path.join(parent, "unpacked");
    for (const [file, text] of Object.entries(files)) {
      mkdirSync(path.dirname(path.join(unpacked, file)), { recursive: true });
      writeFileSync(path.join(unpacked, file), text);
    }
    linkPackages(unpacked, packages);
    const entryFile = Object.keys(files)[0];
    const found = locateEntry({ runtime: "nodejs", root: unpacked, entryFile, handler });
    await annotate({ runtime: "nodejs", root: unpacked, entry: found, jit, python: "" });
    this.root = path.join(parent, "tâche 1");
    renameSync(unpacked, this.root);
    const entry = { entry: found.file, handler: found.handler };
    return this.ask({ type: "load", root: this.root, ...entry, jit, env: {}, withheldSecrets: [], ...request });
  }

  invoke(input: unknown = {}, request = {}) {
    return this.ask(invokeRequest(request), JSON.stringify(input));
  }

  async call(input: unknown = {}, request = {}) {
    const result = await this.invoke(input, request);
    expect(result, this.logs).toMatchObject({ type: "result", status: "success" });
    return result.value;
  }

  async wake(seed = randomBytes(64)) {
    (this.child.stdio[4] as Duplex).write(seed);
    expect(await this.next()).toEqual({ type: "resumed" });
  }

  /** Parks and wakes, and returns the `parked` message. */
  async snapshot() {
    const parked = await this.ask({ type: "park" });
    expect(parked).toMatchObject({ type: "parked" });
    await this.wake();
    return parked;
  }

  async warmUp(...samples: unknown[]) {
    const round = async () => {
      for (const sample of samples) await this.call(sample, { warmup: true, env: { FW_WARMUP: "1" } });
    };
    await round();
    expect(await this.ask({ type: "optimize", profiles: [], budgetMs: 60_000 })).toEqual({ type: "done" });
    await round();
    await round();
  }
}

export function invokeRequest(overrides = {}) {
  return {
    type: "invoke",
    env: {},
    warmup: false,
    activationId: "a1",
    functionName: "sample",
    functionVersion: "0.0.1",
    memoryMb: 256,
    deadline: Date.now() + 60_000,
    maxResultBytes: USUAL_LIMITS.resultBytes,
    maxStreamBytes: 0,
    ...overrides,
  };
}

/** A guest with a function loaded. A string is the text of index.js. */
export async function loaded(files: string | Record<string, string>, options = {}) {
  const guest = await Guest.start();
  const reply = await guest.load(typeof files === "string" ? { "index.js": files } : files, options);
  expect(reply, guest.logs).toMatchObject({ type: "loaded" });
  return Object.assign(guest, { handler: reply.handler, style: reply.style });
}
