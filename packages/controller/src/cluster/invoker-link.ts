/**
 * The bus carries messages one way, and a controller needs replies. Each kind of work has a link of its own that sends
 * through the dispatcher and remembers what is open: calls, the steps of deploys, and jobs. This file listens on the
 * controller's topic, and hands each message that comes back to the link that waits for it.
 */
import type { ActivationRecord, ToController } from "@fireworks/core";
import type { Outbox } from "@fireworks/delivery";
import type { ActivationStore } from "@fireworks/store";
import { CallLink } from "./call-link.ts";
import { DeployLink } from "./deploy-link.ts";
import { Dispatcher, type DispatcherOptions } from "./dispatcher.ts";
import { JobLink } from "./job-link.ts";
import type { Roster } from "./roster.ts";

/** How long a controller waits for an invoker's answer. */
export interface Patience {
  buildMs: number;
  /** Beyond the function's own timeout: a call may queue, or wait for its snapshot to be rebuilt. */
  callMs: number;
}

export interface LinkOptions extends DispatcherOptions {
  /** For a bus that is not durable. */
  outbox: Outbox | undefined;
  activations: ActivationStore;
  patience: Patience;
  webLifetimeMs: number;
  onRecord(record: ActivationRecord): void;
}

/** Disposing fails all that still waits for a reply. */
export class InvokerLink implements AsyncDisposable {
  readonly dispatcher: Dispatcher;
  readonly calls: CallLink;
  readonly deploys: DeployLink;
  readonly jobs: JobLink;
  readonly #roster: Roster;
  readonly #undo = new AsyncDisposableStack();

  private constructor(options: LinkOptions) {
    const { roster, outbox, activations, patience, webLifetimeMs, onRecord } = options;
    this.#roster = roster;
    this.dispatcher = new Dispatcher(options);
    this.calls = new CallLink({
      dispatcher: this.dispatcher,
      outbox,
      activations,
      patienceMs: patience.callMs,
      webLifetimeMs,
      onRecord,
    });
    this.deploys = new DeployLink(this.dispatcher, patience.buildMs);
    this.jobs = new JobLink(this.dispatcher);
    // Calls go on waiting, since those of a lost invoker are taken over and still get their records.
    roster.on("gone", (invokerId) => {
      this.deploys.noteLost(invokerId);
      this.jobs.noteLost(invokerId);
    });
  }

  static async open(options: LinkOptions): Promise<InvokerLink> {
    const link = new InvokerLink(options);
    const topic = link.dispatcher.replyTo;
    link.#undo.use(await options.bus.toControllers.subscribe(topic, (message) => link.#receive(message)));
    return link;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.dispatcher.stop();
    await this.#undo.disposeAsync();
    this.deploys.stop();
    this.calls.stop();
    for (const { id } of this.#roster.invokers) this.jobs.noteLost(id);
  }

  #receive(message: ToController): void {
    switch (message.type) {
      case "completed":
        if (message.report) this.#roster.notePartial(message.report);
        this.calls.hearRecord(message.record);
        break;
      case "part":
        this.calls.hearPart(message);
        break;
      case "job":
        this.jobs.hear(message);
        break;
      default:
        this.deploys.hear(message);
    }
  }
}
