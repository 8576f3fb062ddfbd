import type { Bus } from "@fireworks/bus";
import {
  type BuildReport,
  controllerTopic,
  type FunctionVersion,
  FwError,
  type Invocation,
  invokerTopic,
  type Outcome,
  type ToController,
  type ToInvoker,
  withDeadline,
} from "@fireworks/core";

export type Progress = (stage: string, ms?: number) => void;

export interface Patience {
  buildMs: number;
  /** Beyond the function's own timeout: a call may queue, or wait for its snapshot to be rebuilt. */
  callMs: number;
}

export interface LinkOptions {
  bus: Bus;
  controllerId: string;
  invokerId: string;
  patience: Patience;
}

export interface Call extends Pick<Invocation, "activationId" | "input" | "env" | "acceptedAt"> {
  version: FunctionVersion;
}

/** Turns the bus's one-way messages into requests with replies. */
export class InvokerLink implements AsyncDisposable {
  onLateLogs: (activationId: string, logs: string[]) => void = () => {};

  readonly #options: LinkOptions;
  readonly #replyTo: string;
  readonly #builds = new Map<string, PromiseWithResolvers<BuildReport> & { onProgress: Progress }>();
  readonly #calls = new Map<string, PromiseWithResolvers<Outcome>>();
  #subscription: AsyncDisposable | undefined;

  private constructor(options: LinkOptions) {
    this.#options = options;
    this.#replyTo = controllerTopic(options.controllerId);
  }

  static async open(options: LinkOptions): Promise<InvokerLink> {
    const link = new InvokerLink(options);
    link.#subscription = await options.bus.toControllers.subscribe(link.#replyTo, (message) => link.#receive(message));
    return link;
  }

  async build(version: FunctionVersion, onProgress: Progress): Promise<BuildReport> {
    const reply = { ...Promise.withResolvers<BuildReport>(), onProgress };
    this.#builds.set(version.id, reply);
    try {
      this.#send({ type: "build", replyTo: this.#replyTo, version }).catch(reply.reject);
      return await withDeadline(reply.promise, this.#options.patience.buildMs, `the build of ${version.name}`);
    } finally {
      this.#builds.delete(version.id);
    }
  }

  /** Publishes before it first yields, so the call is on the bus ahead of any later `retire` of its version. */
  async invoke({ version, ...call }: Call): Promise<Outcome> {
    const reply = Promise.withResolvers<Outcome>();
    this.#calls.set(call.activationId, reply);
    try {
      this.#send({ type: "invoke", replyTo: this.#replyTo, versionId: version.id, ...call }).catch(reply.reject);
      return await withDeadline(
        reply.promise,
        version.timeoutMs + this.#options.patience.callMs,
        "the invoker's reply",
      );
    } finally {
      this.#calls.delete(call.activationId);
    }
  }

  retire(versionId: string): Promise<void> {
    return this.#send({ type: "retire", versionId });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    const subscription = this.#subscription;
    this.#subscription = undefined;
    await subscription?.[Symbol.asyncDispose]();
    for (const { reject } of [...this.#builds.values(), ...this.#calls.values()]) reject(stopped());
  }

  async #send(message: ToInvoker): Promise<void> {
    if (!this.#subscription) throw stopped();
    await this.#options.bus.toInvokers.publish(invokerTopic(this.#options.invokerId), message);
  }

  #receive(message: ToController): void {
    if (message.type === "completed") this.#calls.get(message.activationId)?.resolve(message.outcome);
    else if (message.type === "late-logs") this.onLateLogs(message.activationId, message.logs);
    else if (message.type === "progress") this.#builds.get(message.versionId)?.onProgress(message.stage, message.ms);
    else if (message.type === "built") this.#builds.get(message.versionId)?.resolve(message.report);
    else this.#builds.get(message.versionId)?.reject(FwError.fromFailure(message.failure));
  }
}

const stopped = (): FwError => new FwError("UNAVAILABLE", "The platform stopped before the work was done.");
