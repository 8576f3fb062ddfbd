import { strictEqual } from "node:assert";
import { randomUUID } from "node:crypto";
import { readdir, readFile } from "node:fs/promises";
import { extname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { DEFAULTS, type GuestSize, type StartKind } from "@fireworks/core";
import type { Answer, Workload } from "../faasdom.ts";
import { type Deployment, Installation } from "../installation.ts";
import { pssMb, timed } from "../measure.ts";
import type { Contender, Sample } from "./contender.ts";

export const ON_DEMAND = ["--fresh", "--spares", "0"];
const WARM_CALLS = 3;
const WARM_PAUSE_MS = 100;
const STOPPING_MS = 200;

export interface Deployed extends Deployment {
  workload: Workload;
  size: GuestSize;
  /** Where its snapshot is. */
  folder: string;
}

/** Deploys a workload, and finds the snapshot that this made. */
export async function deployWorkload(
  platform: Installation,
  workload: Workload,
  name: string,
  flags: string[],
  memoryMb: number = DEFAULTS.memoryMb[workload.runtime],
): Promise<Deployed> {
  const snapshots = join(platform.home, "snapshots");
  // The folder is not there before the first snapshot, nor on a platform that makes none.
  const list = (): Promise<string[]> => readdir(snapshots).catch(() => []);
  const before = await list();
  const sized = ["--name", name, "--memory", String(memoryMb), "--disk", String(workload.diskMb), "--timeout", "600"];
  const warmup = flags.includes("--no-warmup") ? [] : ["--warmup", JSON.stringify(workload.smallInput)];
  const deployment = await platform.deploy(workload.file, ...sized, ...warmup, ...flags);
  const folder = join(snapshots, (await list()).find((entry) => !before.includes(entry)) ?? "");
  return { ...deployment, workload, folder, size: { memoryMb, cpus: 1, diskMb: workload.diskMb } };
}

/** One call over HTTP, which must get this kind of start. */
export async function timeCall(
  platform: Installation,
  { name, workload }: Deployed,
  kind: StartKind,
  input = workload.input,
): Promise<Sample> {
  const { value: reply, ms: totalMs } = await timed(() => platform.exchange(name, input));
  strictEqual(reply.status, 200, reply.text);
  strictEqual(reply.headers["x-fw-start"], kind, `${name} got another kind of start.`);
  const answer: Answer = JSON.parse(reply.text);
  workload.check(answer, input);
  const phases = String(reply.headers["server-timing"]).matchAll(/(?:network|restore|wake);dur=([\d.]+)/g);
  return { totalMs, startUpMs: phases.reduce((ms, [, phase]) => ms + Number(phase), 0), executionMs: answer.ms ?? 0 };
}

/** The paper's factor analysis: three platforms that differ only in what they snapshot. */
export class Factors {
  readonly platforms: Record<"on" | "os" | "off", Installation>;
  readonly #memoryMb: number | undefined;

  private constructor(platforms: Factors["platforms"], memoryMb: number | undefined) {
    this.platforms = platforms;
    this.#memoryMb = memoryMb;
  }

  static async open(
    stack: AsyncDisposableStack,
    settings: NodeJS.ProcessEnv = {},
    memoryMb?: number,
  ): Promise<Factors> {
    // A warm clone soon goes, so that the next turn starts afresh.
    const start = async (snapshots: string): Promise<Installation> =>
      stack.use(
        await Installation.start({
          ...settings,
          FW_SNAPSHOTS: snapshots,
          FW_IDLE_SECONDS: "1",
          FW_KAFKA_PREFIX: snapshots,
        }),
      );
    return new Factors({ on: await start("on"), os: await start("os"), off: await start("off") }, memoryMb);
  }

  /** With `thenWarm`, it also gives that variant: later calls in the VM that has just booted. */
  async coldBoot(workload: Workload, thenWarm?: string): Promise<Contender> {
    const platform = this.platforms.off;
    const deployed = await this.#deploy(platform, workload, "booted", ["--spares", "0"]);
    return {
      async turn() {
        await untilNoneIsWarm(platform);
        const cold = await timeCall(platform, deployed, "snapshot");
        const [pid = 0] = await platform.vmmPids();
        cold.pssMb = await pssMb(pid);
        return [["cold boot", cold], ...(thenWarm ? await warmCalls(platform, deployed, thenWarm, 1) : [])];
      },
    };
  }

  osSnapshot(workload: Workload): Promise<Contender> {
    return this.#onDemand(this.platforms.os, workload, "OS snapshot", []);
  }

  postLoad(workload: Workload): Promise<Contender & { deployed: Deployed }> {
    return this.#onDemand(this.platforms.on, workload, "post-load snapshot", ["--no-warmup", "--no-jit"]);
  }

  postJit(workload: Workload): Promise<Contender & { deployed: Deployed }> {
    return this.#onDemand(this.platforms.on, workload, "post-JIT snapshot", []);
  }

  /** Each has a source of its own, so that it is built anew. */
  deploys(workload: Workload): Contender {
    const platform = this.platforms.on;
    const name = `deployed${extname(workload.file)}`;
    return {
      async turn() {
        await platform.write({ [name]: `${await readFile(workload.file, "utf8")}\n"${randomUUID()}";\n` });
        const { ms } = await timed(() => platform.deploy(name, "--spares", "0"));
        return [["deploy", { totalMs: ms, startUpMs: 0, executionMs: 0 }]];
      },
    };
  }

  async spareThenWarm(workload: Workload): Promise<Contender> {
    const platform = this.platforms.on;
    const deployed = await this.#deploy(platform, workload, "kept", ["--spares", "1"]);
    return {
      async turn() {
        await untilNoneIsWarm(platform);
        const spare = await timeCall(platform, deployed, "spare");
        // The spare's replacement is restored meanwhile, and would share the host with the next calls.
        await sleep(600);
        return [["spare", spare], ...(await warmCalls(platform, deployed, "warm", WARM_CALLS))];
      },
    };
  }

  async #onDemand(
    platform: Installation,
    workload: Workload,
    variant: string,
    flags: string[],
  ): Promise<Contender & { deployed: Deployed }> {
    const deployed = await this.#deploy(platform, workload, variant.split(" ")[0] as string, [...ON_DEMAND, ...flags]);
    const turn: Contender["turn"] = async () => [[variant, await timeCall(platform, deployed, "snapshot")]];
    return { deployed, turn };
  }

  #deploy(platform: Installation, workload: Workload, name: string, flags: string[]): Promise<Deployed> {
    return deployWorkload(platform, workload, name, flags, this.#memoryMb);
  }
}

async function warmCalls(
  platform: Installation,
  deployed: Deployed,
  variant: string,
  count: number,
): Promise<[string, Sample][]> {
  const samples: [string, Sample][] = [];
  while (samples.length < count) {
    await sleep(WARM_PAUSE_MS);
    samples.push([variant, await timeCall(platform, deployed, "warm")]);
  }
  return samples;
}

async function untilNoneIsWarm(platform: Installation): Promise<void> {
  await platform.untilClones({ warm: 0, busy: 0 });
  await sleep(STOPPING_MS);
}
