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

  /** It keeps no spare. The platform must hold no other function, and soon stop a clone that is idle. */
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
    await this.#platform.untilClones({ spare: 0, warm: 0, busy: 0 });
    await quiet();
    return this.#timeCall("snapshot");
  }

  /** The function must keep one spare. */
  async onSpare(): Promise<number> {
    await this.#platform.untilClones({ spare: 1, warm: 0, busy: 0 });
    await quiet();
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
    await this.#platform.untilClones({ spare: spares, warm: 0, busy: 0 });
    await quiet();
    const pids = await this.#platform.vmmPids();
    strictEqual(pids.length, spares);
    return meanPssMb(pids.map((pid) => ({ pid })));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#platform.api("DELETE", `namespaces/_/actions/${this.#app.name}`);
  }

  async #timeCall(kind: StartKind): Promise<number> {
    const { request, name } = this.#app;
    const headers = { ...request.headers, host: new URL(this.deployment.origin).host };
    const { value: reply, ms } = await timed(() =>
      send(this.#platform.status.url + request.path, { ...request, headers }),
    );
    this.#check(reply);
    strictEqual(reply.headers["x-fw-start"], kind, `${name} got another kind of start.`);
    return ms;
  }
}
