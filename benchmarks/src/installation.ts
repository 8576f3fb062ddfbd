import { type ExecFileOptions, execFile } from "node:child_process";
import { mkdir, mkdtemp, readdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { type Acceleration, type BuildReport, FwError, MIB, type VmmName } from "@fireworks/core";
import { removeTree } from "@fireworks/native";
import { type Exchange, postJson } from "./http.ts";

const FW = join(import.meta.dirname, "../../fw");
/** /tmp is often in memory, and mounted so that a jail cannot work there. */
export const SCRATCH = "/var/tmp";
const COMMAND_MS = 30 * 60_000;
const CALL_MS = 10 * 60_000;
const POLL_MS = 100;

export interface Status {
  url: string;
  key: string;
  pid: number;
  vmm: VmmName;
  accel: Acceleration;
  clones: { busy: number; warm: number; spare: number };
  queued: number;
  functions: number;
}

export type Deployment = BuildReport & { name: string; version: string; url: string; origin: string };

export interface Finished {
  status: number;
  stdout: string;
  stderr: string;
}

/** A throwaway platform, driven as a user drives one: by the `fw` command and over HTTP. */
export class Installation implements AsyncDisposable {
  readonly folder: string;
  readonly home: string;
  /** What the next command runs with. */
  readonly env: NodeJS.ProcessEnv;
  #status: Status | undefined;
  /** An interrupted benchmark may go on for a moment, and one more command would start the platform again. */
  readonly #closing = new AbortController();

  private constructor(folder: string, settings: NodeJS.ProcessEnv) {
    this.folder = folder;
    this.home = join(folder, "home");
    const own = {
      FW_HOME: this.home,
      FW_HOST: "",
      FW_PORT: "0",
      FW_EGRESS: "off",
      FW_URL: "",
      FW_KEY: "",
      FW_KAFKA: "",
      FW_KAFKA_TLS: "",
      FW_KAFKA_CA: "",
      FW_KAFKA_CERT: "",
      FW_KAFKA_KEY: "",
      FW_COUCHDB: "",
      FW_NAME: "",
    };
    this.env = { ...process.env, ...own, ...settings };
  }

  static async create(settings: NodeJS.ProcessEnv = {}): Promise<Installation> {
    return new Installation(await mkdtemp(join(SCRATCH, "fw-")), settings);
  }

  static async start(settings: NodeJS.ProcessEnv = {}): Promise<Installation> {
    await using stack = new AsyncDisposableStack();
    const installation = stack.use(await Installation.create(settings));
    await installation.up();
    stack.move();
    return installation;
  }

  /** As of the last `up`. */
  get status(): Status {
    if (!this.#status) throw new Error("The installation has not started.");
    return this.#status;
  }

  /** Starts the platform unless it runs, and describes it. */
  async up(): Promise<Status> {
    this.#status = await this.json<Status>("up");
    return this.#status;
  }

  async run(args: string[], input = "", variables: NodeJS.ProcessEnv = {}): Promise<Finished> {
    const { signal } = this.#closing;
    signal.throwIfAborted();
    return runFw(args, input, { env: { ...this.env, ...variables }, cwd: this.folder, signal });
  }

  async json<Value>(...args: string[]): Promise<Value> {
    return resultOf(args, await this.run([...args, "--json"]));
  }

  /** Writes files under `folder`, where commands run. */
  async write(files: Record<string, string | Uint8Array>): Promise<void> {
    for (const [name, content] of Object.entries(files)) {
      await mkdir(dirname(join(this.folder, name)), { recursive: true });
      await writeFile(join(this.folder, name), content);
    }
  }

  deploy(path: string, ...flags: string[]): Promise<Deployment> {
    return this.json("deploy", path, ...flags);
  }

  /** `target` is a function's name, with any path and query. */
  request(target: string, init: RequestInit & { headers?: Record<string, string> } = {}): Promise<Response> {
    const headers = { authorization: `Bearer ${this.status.key}`, ...init.headers };
    return fetch(`${this.status.url}/fn/${target}`, { signal: AbortSignal.timeout(CALL_MS), ...init, headers });
  }

  post(name: string, parameters: unknown = {}): Promise<Response> {
    const headers = { "content-type": "application/json" };
    return this.request(name, { method: "POST", headers, body: JSON.stringify(parameters) });
  }

  /** As `post`, for timing. */
  exchange(name: string, parameters: unknown): Promise<Exchange> {
    return postJson(`${this.status.url}/fn/${name}`, parameters, `Bearer ${this.status.key}`);
  }

  /** A request below /api/v1 that must succeed. */
  async api<Reply>(method: string, path: string, body?: unknown): Promise<Reply> {
    const { url, key } = this.status;
    const request = { method, headers: { authorization: `Bearer ${key}` }, body: JSON.stringify(body) };
    const reply = await fetch(`${url}/api/v1/${path}`, { ...request, signal: AbortSignal.timeout(COMMAND_MS) });
    if (!reply.ok) {
      throw new FwError("COMMAND_FAILED", `${method} ${path} answered ${reply.status}: ${await reply.text()}`);
    }
    return (await reply.json()) as Reply;
  }

  /** Runs Kafka and CouchDB, or one of them, until `stack` unwinds. Returns the settings that name them. */
  startServices(stack: AsyncDisposableStack, ...only: ("kafka" | "couchdb")[]): Promise<Record<string, string>> {
    stack.defer(async () => {
      await this.json("services", "down");
    });
    return this.json("services", "up", ...only, "--kafka-port", "0", "--couchdb-port", "0");
  }

  /** Returns the result of a call that must succeed. */
  async call<Result>(name: string, parameters?: unknown): Promise<Result> {
    const reply = await this.post(name, parameters);
    const text = await reply.text();
    if (!reply.ok) throw new FwError("FUNCTION_FAILED", `${name} answered ${reply.status}: ${text}`);
    return JSON.parse(text);
  }

  /** Waits until the platform has so many clones of each kind that is named. */
  async untilClones(wanted: Partial<Status["clones"]>): Promise<void> {
    for (const deadline = Date.now() + CALL_MS; Date.now() < deadline; await sleep(POLL_MS)) {
      const { clones } = await this.api<Status>("GET", "status");
      if (isDeepStrictEqual({ ...clones, ...wanted }, clones)) return;
    }
    throw new Error(`The platform's clones did not come to ${JSON.stringify(wanted)}.`);
  }

  /** The first process of each sandbox. */
  async vmmPids(): Promise<number[]> {
    const pids: number[] = [];
    for (const pid of (await readdir("/proc")).map(Number).filter(Boolean)) {
      // A process that has ended since the listing has no file, and is rightly left out.
      const stat = await readFile(`/proc/${pid}/stat`, "utf8").catch(() => "");
      const [, parent] = /\((?:qemu|firecracker|launcher).*\) [^Z] (\d+)/.exec(stat) ?? [];
      if (Number(parent) === this.status.pid) pids.push(pid);
    }
    return pids;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#closing.abort(new FwError("UNAVAILABLE", "The installation has been removed."));
    resultOf(["down"], await runFw(["down", "--json"], "", { env: this.env, cwd: this.folder }));
    await removeTree(this.folder);
  }
}

function runFw(args: string[], input: string, own: Pick<ExecFileOptions, "env" | "cwd" | "signal">): Promise<Finished> {
  return new Promise((resolve, reject) => {
    const child = execFile(FW, args, { ...own, timeout: COMMAND_MS, maxBuffer: 64 * MIB }, (error, stdout, stderr) => {
      if (error && typeof error.code !== "number") reject(error);
      else resolve({ status: Number(error?.code ?? 0), stdout, stderr });
    });
    // A command may exit without reading its input. Its exit status tells how it went.
    child.stdin?.on("error", () => {});
    child.stdin?.end(input);
  });
}

function resultOf<Value>([command]: string[], { status, stdout, stderr }: Finished): Value {
  if (status !== 0) throw new FwError("COMMAND_FAILED", `fw ${command} failed:\n${stderr}${stdout}`);
  return JSON.parse(stdout);
}
