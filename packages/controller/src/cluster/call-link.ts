/**
 * Sends calls to invokers, and waits for their records.
 *
 * Every call that was accepted must end in a record. A durable bus sees to that by keeping the message. The in-process
 * bus loses its messages with the process, so there the outbox keeps a copy in the store of each call that nobody waits
 * for, and the next start takes it up. A call whose caller waits needs no copy, since that caller sees the failure.
 */
import {
  type ActivationRecord,
  type Invocation,
  retryUntilAborted,
  type StreamPart,
  withDeadline,
} from "@fireworks/core";
import type { Outbox } from "@fireworks/delivery";
import { type Dispatcher, platformStopped, type Reservation } from "./dispatcher.ts";

export interface Activation {
  id: string;
  /** Resolves when the call is on the bus. From then on it ends in a record, whatever happens to this controller. */
  accepted: Promise<unknown>;
  /** Rejects if the call was not accepted, or if this controller stops waiting for it. */
  record: Promise<ActivationRecord>;
  /** For a call whose caller stops waiting: sees to it that it gets a record even if this process is lost. */
  detach?(): Promise<void>;
}

export interface CallLinkOptions {
  dispatcher: Dispatcher;
  /** For a bus that is not durable. */
  outbox: Outbox | undefined;
  /** How long a reply may take beyond the function's own timeout. */
  patienceMs: number;
  /** How long a web app's request may stay open. */
  webLifetimeMs: number;
  onRecord(record: ActivationRecord): void;
}

type Call = Pick<
  Invocation,
  "facts" | "versionId" | "input" | "env" | "retriesLeft" | "depth" | "job" | "streamKey" | "invokeKey"
>;
type OnPart = (part: StreamPart) => void;

interface InvokeOptions {
  reservation?: Reservation | undefined;
  isAsync?: boolean | undefined;
  onPart?: OnPart | undefined;
}

interface OpenCall {
  reply: PromiseWithResolvers<ActivationRecord>;
  onPart: OnPart | undefined;
}

export class CallLink {
  readonly #options: CallLinkOptions;
  /** By activation id. */
  readonly #open = new Map<string, OpenCall>();

  constructor(options: CallLinkOptions) {
    this.#options = options;
  }

  invoke(call: Call, { reservation, isAsync, onPart }: InvokeOptions): Activation {
    const { dispatcher, outbox } = this.#options;
    const invocation: Invocation = {
      type: "invoke",
      ...dispatcher.sender,
      ...call,
      mayHaveCopies: false,
      mayStream: onPart !== undefined,
    };
    if (outbox && isAsync) {
      invocation.isKept = true;
      return this.#follow(invocation, this.#keepAndSend(outbox, invocation, reservation));
    }
    const activation = this.#follow(invocation, dispatcher.sendCall(invocation, reservation), onPart);
    return { ...activation, detach: () => this.#detach(invocation, activation.record) };
  }

  /** Runs the calls that an earlier process accepted and left. They wait for as long as there is no invoker. */
  resume(invocations: Invocation[], signal: AbortSignal): void {
    const { dispatcher } = this.#options;
    for (const left of invocations) {
      const invocation = { ...left, ...dispatcher.sender };
      const accepted = retryUntilAborted(() => dispatcher.sendCall(invocation), signal);
      // Nobody waits for it. If no record comes, the call stays in the outbox for the next start.
      this.#follow(invocation, accepted).record.catch(() => {});
    }
  }

  hearPart(part: StreamPart): void {
    this.#open.get(part.activationId)?.onPart?.(part);
  }

  hearRecord(record: ActivationRecord): void {
    const call = this.#open.get(record.activationId);
    if (!call) return;
    this.#options.onRecord(record);
    call.reply.resolve(record);
  }

  stop(): void {
    for (const { reply } of this.#open.values()) reply.reject(platformStopped());
  }

  async #keepAndSend(outbox: Outbox, invocation: Invocation, reservation: Reservation | undefined): Promise<void> {
    try {
      await outbox.keep(invocation);
      await this.#options.dispatcher.sendCall(invocation, reservation);
    } catch (error) {
      // A call that was refused must not run after the next start.
      await outbox.forget(invocation);
      throw error;
    }
  }

  /** The copy is marked as started and has no input, so the next start records it as lost and does not run it again. */
  async #detach(invocation: Invocation, record: Promise<ActivationRecord>): Promise<void> {
    const { outbox } = this.#options;
    if (!outbox) return;
    await outbox.noteStarted(invocation);
    await outbox.keep({ ...invocation, input: "", env: {} });
    this.#releaseWhenRecorded(invocation, record);
  }

  #follow(invocation: Invocation, accepted: Promise<unknown>, onPart?: OnPart): Activation {
    const { activationId: id, timeoutMs } = invocation.facts;
    const reply = Promise.withResolvers<ActivationRecord>();
    this.#open.set(id, { reply, onPart });
    accepted.catch(reply.reject);
    const { patienceMs, webLifetimeMs } = this.#options;
    const longestMs = timeoutMs + (invocation.streamKey ? webLifetimeMs : 0);
    const deadlineMs = (longestMs + patienceMs) * (invocation.retriesLeft + 1);
    const record = withDeadline(reply.promise, deadlineMs, "the invoker's reply").finally(() => this.#open.delete(id));
    if (invocation.isKept) this.#releaseWhenRecorded(invocation, record);
    return { id, accepted, record };
  }

  #releaseWhenRecorded(invocation: Invocation, record: Promise<ActivationRecord>): void {
    // If either fails, the copy stays in the outbox, and the next start looks for the call's record and releases it.
    record.then(() => this.#options.outbox?.release(invocation)).catch(() => {});
  }
}
