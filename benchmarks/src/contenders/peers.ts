import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { delimiter, extname, join } from "node:path";
import { createInterface } from "node:readline";
import { type Runtime, type Settings, withDeadline } from "@fireworks/core";
import { ensurePackages, ensureRunsc, setUpHost } from "@fireworks/deploy";
import { run, temporaryFolder } from "@fireworks/native";
import type { Answer, Workload } from "../faasdom.ts";
import { SCRATCH } from "../installation.ts";
import { median, timed, workloadPath } from "../measure.ts";
import type { Contender, Sample } from "./contender.ts";

const REPLY_MS = 600_000;

export type Peer = "process" | "bubblewrap" | "gVisor";

/** conda's Node.js is linked dynamically, and can take twice as long to start as the one that the host has. */
async function quickestNode(guestsPrefix: string): Promise<string> {
  const folders = new Set([join(guestsPrefix, "bin"), ...(process.env.PATH ?? "").split(delimiter)]);
  let quickest = { path: "", ms: Number.POSITIVE_INFINITY };
  for (const path of [...folders].map((folder) => join(folder, "node")).filter(existsSync)) {
    const times = [];
    while (times.length < 5) times.push((await timed(() => run(path, ["-e", "0"], { env: {} }))).ms);
    if (median(times) < quickest.ms) quickest = { path, ms: median(times) };
  }
  return quickest.path;
}

/** Sandboxes that run at native speed, with the guests' Python. */
export class Peers {
  readonly runtimes: Record<Runtime, string>;
  readonly scratch: string;
  readonly runsc: string;
  readonly #wrappers: Record<Peer, string[]>;

  private constructor(runtimes: Record<Runtime, string>, scratch: string, runsc: string) {
    this.runtimes = runtimes;
    this.scratch = scratch;
    this.runsc = runsc;
    const mounts = ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--bind", scratch, scratch];
    const runscFlags = [
      "--root",
      join(scratch, "runsc"),
      "--platform",
      "systrap",
      "--network",
      "none",
      "--ignore-cgroups",
    ];
    this.#wrappers = {
      process: [],
      bubblewrap: ["bwrap", "--unshare-all", "--die-with-parent", ...mounts],
      gVisor: [runsc, ...runscFlags, "do"],
    };
  }

  /** A start is fairly compared with the host's quickest Node.js, and computing with the guests' own. */
  static async open(
    stack: AsyncDisposableStack,
    settings: Settings,
    say: (line: string) => void,
    node: "quickest" | "guests'" = "quickest",
  ): Promise<Peers> {
    const scratch = await temporaryFolder(stack, SCRATCH, "fw-");
    const { nodePrefix, pythonPrefix } = await setUpHost(settings, say);
    const nodejs = node === "quickest" ? await quickestNode(nodePrefix) : join(nodePrefix, "bin/node");
    const runtimes = { nodejs, python: join(pythonPrefix, "bin/python3") };
    await ensurePackages(settings, say, { bubblewrap: "bwrap" });
    return new Peers(runtimes, scratch, await ensureRunsc(settings, say));
  }

  /** Gives two variants: the start of the sandbox with its first call, and the second call. */
  contender(peer: Peer, workload: Workload): Contender {
    const runner = [this.runtimes[workload.runtime], workloadPath(`peer${extname(workload.file)}`)];
    const [program = "", ...args] = [...this.#wrappers[peer], ...runner, workload.file];
    const env = { PATH: process.env.PATH, PYTHONDONTWRITEBYTECODE: "1", TMPDIR: this.scratch };
    return {
      async turn() {
        await using stack = new AsyncDisposableStack();
        const began = performance.now();
        const child = spawn(program, args, { env, stdio: ["pipe", "pipe", "inherit"], timeout: REPLY_MS });
        const ended = once(child, "close");
        stack.defer(async () => {
          child.stdin.end();
          await ended;
        });
        // A write fails only if the peer has ended, which `nextLine` reports.
        child.stdin.on("error", () => {});
        const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
        const nextLine = async (): Promise<string> => {
          const { done, value } = await withDeadline(lines.next(), REPLY_MS, peer);
          if (done) throw new Error(`${peer} ended before it answered.`);
          return value;
        };
        const call = async (startUpMs: number): Promise<Sample> => {
          const { value, ms } = await timed(() => {
            child.stdin.write(`${JSON.stringify(workload.input)}\n`);
            return nextLine();
          });
          const answer: Answer = JSON.parse(value);
          workload.check(answer, workload.input);
          return { totalMs: startUpMs + ms, startUpMs, executionMs: answer.ms ?? 0 };
        };
        await nextLine();
        return [
          [`${peer}, cold`, await call(performance.now() - began)],
          [`${peer}, warm`, await call(0)],
        ];
      },
    };
  }
}
