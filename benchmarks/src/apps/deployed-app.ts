/** An application on the platform, in the states that a request can find it in. */
import { strictEqual } from "node:assert";
import { setTimeout as sleep } from "node:timers/promises";
import type { StartKind } from "@fireworks/core";
import { type Exchange, send } from "../http.ts";
import type { Deployment, Installation } from "../installation.ts";
import { meanPssMb, quiet, timed, workloadPath } from "../measure.ts";
import type { App } from "./catalogue.ts";

const CALLS_IN_A_CLONE = 100;
/** The first call finds its clone idle, so all the others must too. */
const BETWEEN_CALLS_MS = 20;

export class DeployedApp implements AsyncDisposable {
  readonly deployment: Deployment;
  readonly deployMs: number;
  readonly #platform: Installation;
  readonly #app: App;
  readonly #check: (reply: Exchange) => void;
  #lastCallAt = 0;

  private constructor(
    platform: Installation,
    app: App,
    check: (reply: Exchange) => void,
    deployed: Deployment,
    ms: number,
  ) {
    this.#platform = platform;
    this.#app = app;
    this.#check = check;
    this.deployment = deployed;
    this.deployMs = ms;
  }

  /** It keeps no spare. The platform must hold no other function, and have a short `FW_IDLE_SECONDS`. */
  static async deploy(
    platform: Installation,
    app: App,
    flags: string[],
    check: (reply: Exchange) => void,
  ): Promise<DeployedApp> {
    const own = ["--public", "--memory", String(app.memoryMb), "--spares", "0"];
    const { value, ms } = await timed(() => platform.deploy(workloadPath(`apps/${app.name}`), ...own, ...flags));
    return new DeployedApp(platform, app, check, value, ms);
  }

  async reconfigure(...flags: string[]): Promise<void> {
    await this.#platform.json("config", this.#app.name, ...flags);
  }

  async onDemand(): Promise<number> {
    await this.#untilOnlySpares(0);
    return this.#timeCall("snapshot");
  }

  /** The function must keep one spare. */
  async onSpare(): Promise<number> {
    await this.#untilOnlySpares(1);
    return this.#timeCall("spare");
  }

  /** The times of one clone's calls, from its first. */
  async lifeOfSpare(): Promise<number[]> {
    const times = [await this.onSpare()];
    // The spare's replacement is restored meanwhile, and would share the host with the next calls.
    await this.#platform.untilClones({ spare: 1 });
    await quiet();
    while (times.length < CALLS_IN_A_CLONE) {
      await sleep(BETWEEN_CALLS_MS);
      times.push(await this.#timeCall("warm"));
    }
    return times;
  }

  async pssAmong(spares: number): Promise<number> {
    await this.reconfigure("--spares", String(spares));
    await this.#untilOnlySpares(spares);
    const pids = await this.#platform.vmmPids();
    strictEqual(pids.length, spares);
    return meanPssMb(pids.map((pid) => ({ pid })));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#platform.api("DELETE", `namespaces/_/actions/${this.#app.name}`);
  }

  async #untilOnlySpares(spare: number): Promise<void> {
    // The platform's status trails its clones, so it cannot tell by itself that the last call's clone has gone.
    const idleMs = 1000 * Number(this.#platform.env.FW_IDLE_SECONDS);
    await sleep(Math.max(0, this.#lastCallAt + idleMs - performance.now()));
    await this.#platform.untilClones({ spare, warm: 0, busy: 0 });
    await quiet();
  }

  async #timeCall(kind: StartKind): Promise<number> {
    const { request, name } = this.#app;
    const headers = { ...request.headers, host: new URL(this.deployment.origin).host };
    const { value: reply, ms } = await timed(() =>
      send(this.#platform.status.url + request.path, { ...request, headers }),
    );
    this.#lastCallAt = performance.now();
    this.#check(reply);
    strictEqual(reply.headers["x-fw-start"], kind, `${name} got another kind of start.`);
    return ms;
  }
}
