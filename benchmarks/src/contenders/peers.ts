import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { type HostAssets, type Settings, withDeadline } from "@fireworks/core";
import { ensureGVisor, setUpHost } from "@fireworks/deploy";
import { temporaryFolder } from "@fireworks/native";
import type { Answer, Workload } from "../faasdom.ts";
import { SCRATCH } from "../installation.ts";
import { timed, workload as workloadFile } from "../measure.ts";
import type { Contender, Sample } from "./contender.ts";

const REPLY_MS = 600_000;

export type Peer = "process" | "bubblewrap" | "gVisor";

/** Sandboxes that run at native speed, with the same Node.js and Python as the guests. */
export class Peers {
  readonly #assets: HostAssets;
  readonly #scratch: string;
  readonly #wrappers: Record<Peer, string[]>;

  private constructor(assets: HostAssets, scratch: string, runsc: string) {
    this.#assets = assets;
    this.#scratch = scratch;
    const mounts = ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--bind", scratch, scratch];
    this.#wrappers = {
      process: [],
      bubblewrap: ["bwrap", "--unshare-all", "--die-with-parent", ...mounts],
      gVisor: [runsc, "--root", join(scratch, "runsc"), "--platform", "systrap", "--network", "none", "--ignore-cgroups", "do"],
    };
  }

  static async open(stack: AsyncDisposableStack, settings: Settings, say: (line: string) => void): Promise<Peers> {
    const scratch = await temporaryFolder(stack, SCRATCH, "fw-");
    return new Peers(await setUpHost(settings, say), scratch, await ensureGVisor(settings, say));
  }

  /** Gives two variants: the start of the sandbox with its first call, and the second call. */
  contender(peer: Peer, workload: Workload): Contender {
    const { nodePrefix, pythonPrefix } = this.#assets;
    const runner =
      workload.runtime === "nodejs"
        ? [join(nodePrefix, "bin/node"), workloadFile("peer.js")]
        : [join(pythonPrefix, "bin/python3"), "-B", workloadFile("peer.py")];
    const [program = "", ...args] = [...this.#wrappers[peer], ...runner, workload.file];
    const env = { PATH: process.env.PATH, TMPDIR: this.#scratch };
    return {
      async turn() {
        await using stack = new AsyncDisposableStack();
        const began = performance.now();
        const child = spawn(program, args, { env, stdio: ["pipe", "pipe", "inherit"], timeout: REPLY_MS });
        const ended = once(child, "close");
        stack.defer(async () => void (child.stdin.end() && (await ended)));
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
