import { join } from "node:path";
import type { BuildOrder, BuildSubject, Workplace } from "@fireworks/core";
import { GatewayClient } from "./gateway-client.ts";
import { Toolbox } from "./tools/toolbox.ts";

/** Ends a build that has something to install or to run, in a machine that has not the tools. */
export class NeedsTools extends Error {}

type OnStage = (name: string, ms?: number) => void;

/** One order from the host, and all that its steps share. */
export class Job implements AsyncDisposable {
  readonly place: Workplace;
  readonly version: BuildSubject;
  readonly secrets: Record<string, string>;
  readonly gateway: GatewayClient;
  /** They are kept with the bundle. */
  readonly warnings: string[] = [];
  readonly #onStage: OnStage;
  #toolbox: Toolbox | undefined;

  constructor(order: BuildOrder, onStage: OnStage) {
    this.place = order.place;
    this.version = order.version;
    this.secrets = order.step === "build" ? order.secrets : {};
    this.gateway = new GatewayClient(order.place.gatewayUrl);
    this.#onStage = onStage;
  }

  /** Where the uploaded source is, unpacked. The root gets a copy once the dependencies are there. */
  get source(): string {
    return join(this.place.scratch, "source");
  }

  /** The function's own folder, relative to the root. */
  get workFolder(): string {
    return this.version.code.folder ?? ".";
  }

  /** Such a version was deployed before builds had steps and strict lock files, and must come out as it did then. */
  get isOfFormat1(): boolean {
    return this.version.build === undefined;
  }

  async stage<Result>(name: string, work: () => Promise<Result>): Promise<Result> {
    this.#onStage(name);
    const began = performance.now();
    const result = await work();
    this.#onStage(name, Math.round(performance.now() - began));
    return result;
  }

  async tools(): Promise<Toolbox> {
    const { tools } = this.place;
    if (!tools) throw new NeedsTools();
    this.#toolbox ??= await Toolbox.open({ ...this.place, tools }, this.gateway, this.secrets);
    return this.#toolbox;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#toolbox?.[Symbol.dispose]();
    this.gateway[Symbol.dispose]();
  }
}
