/** An application as a team would run it with no platform: a server that is started when a request has come. */
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { cp, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { withDeadline } from "@fireworks/core";
import { freePort } from "@fireworks/deploy";
import { run } from "@fireworks/native";
import type { Peers } from "../contenders/peers.ts";
import { type Exchange, send } from "../http.ts";
import { pssMb, workloadPath } from "../measure.ts";
import type { App } from "./catalogue.ts";

const INSTALL_MS = 600_000;
const START_MS = 120_000;
const RETRY_MS = 2;
const PACKAGES = "packages";

export type PlainPeer = "process" | "gVisor";

export interface ColdStart {
  /** From starting the program to the end of its first reply. */
  ms: number;
  reply: Exchange;
  pssMb: number;
}

export class PlainApp {
  readonly #app: App;
  readonly #peers: Peers;
  readonly #folder: string;
  readonly #variables: Record<string, string>;

  private constructor(app: App, peers: Peers, folder: string, variables: Record<string, string>) {
    this.#app = app;
    this.#peers = peers;
    this.#folder = folder;
    this.#variables = variables;
  }

  static async install(app: App, peers: Peers, variables: Record<string, string>): Promise<PlainApp> {
    const folder = join(peers.scratch, app.name);
    await cp(workloadPath(`apps/${app.name}`), folder, { recursive: true });
    const options = { cwd: folder, timeoutMs: INSTALL_MS };
    if (app.runtime === "nodejs") {
      await run("npm", ["install", "--no-audit", "--no-fund"], options);
    } else {
      const install = ["-I", "-m", "pip", "install", "--target", PACKAGES, "--requirement", "requirements.txt"];
      await run(peers.runtimes.python, install, options);
    }
    return new PlainApp(app, peers, folder, variables);
  }

  async startCold(peer: PlainPeer): Promise<ColdStart> {
    const { runtime, plainArguments, request } = this.#app;
    const port = await freePort();
    const env = {
      ...this.#variables,
      PATH: process.env.PATH,
      HOME: this.#folder,
      PORT: String(port),
      PYTHONPATH: [this.#folder, join(this.#folder, PACKAGES)].join(":"),
    };
    const command = [this.#peers.runtimes[runtime], ...plainArguments(port)];
    const [program = "", ...args] = peer === "gVisor" ? await this.#inGVisor(command, env) : command;
    await using stack = new AsyncDisposableStack();
    const began = performance.now();
    const child = spawn(program, args, { cwd: this.#folder, env, stdio: ["ignore", "ignore", "pipe"] });
    const ended = once(child, "close");
    stack.defer(async () => {
      child.kill();
      await withDeadline(ended, START_MS, `${peer} to stop`);
    });
    let complaint = "";
    child.stderr.on("data", (chunk) => {
      complaint += chunk;
    });

    for (;;) {
      try {
        const reply = await send(`http://127.0.0.1:${port}${request.path}`, request);
        return { ms: performance.now() - began, reply, pssMb: await pssMb(child.pid as number) };
      } catch (cause) {
        const isStarting = child.exitCode === null && performance.now() - began < START_MS;
        if (!isStarting || (cause as NodeJS.ErrnoException).code !== "ECONNREFUSED") {
          throw new Error(`${this.#app.name} did not answer in ${peer}: ${complaint}`, { cause });
        }
      }
      await sleep(RETRY_MS);
    }
  }

  /**
   * The sandbox uses the host's own network, which costs it least. `runsc do` would need no bundle, but to give it a
   * network that adds a link and NAT to the host, and turns forwarding on.
   */
  async #inGVisor(args: string[], env: NodeJS.ProcessEnv): Promise<string[]> {
    const { runsc, scratch } = this.#peers;
    const variables = Object.entries(env).map((variable) => variable.join("="));
    const specification = {
      ociVersion: "1.0.2",
      root: { path: "/", readonly: true },
      process: { args, env: variables, cwd: this.#folder },
      mounts: [{ destination: "/tmp", type: "tmpfs" }],
    };
    await writeFile(join(scratch, "config.json"), JSON.stringify(specification));
    const flags = [`--root=${join(scratch, "runsc")}`, "--platform=systrap", "--network=host", "--ignore-cgroups"];
    return [runsc, ...flags, "run", `--bundle=${scratch}`, randomUUID()];
  }
}
