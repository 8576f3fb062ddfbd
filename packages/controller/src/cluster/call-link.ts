/**
 * Sends calls to invokers, and waits for their records.
 *
 * Every call that was accepted must end in a record. A durable bus sees to that by keeping the message. The in-process
 * bus loses its messages with the process, so there the outbox keeps a copy in the store of each call that nobody waits
 * for, and the next start takes it up. A call whose caller waits needs no copy, since that caller sees the failure.
 * But a caller who is given the call's id must find a record, so such a call is noted before its response begins.
 *
 * A stored sequence's step and a feed's call may be asked for again, by a controller that takes over that work and
 * cannot know how far it had got. Such a call has the same id each time, and `invokeOnce` sees to it that it runs once.
 */
import { setTimeout as sleep } from "node:timers/promises";
import {
  type ActivationRecord,
  type CallFacts,
  type Invocation,
  retryUntilAborted,
  type StreamPart,
  withDeadline,
} from "@fireworks/core";
import type { Outbox } from "@fireworks/delivery";
import type { ActivationStore } from "@fireworks/store";
import { type Dispatcher, platformStopped, type Reservation } from "./dispatcher.ts";

const FIRST_LOOK_MS = 1000;
const LONGEST_LOOK_MS = 15_000;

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
  activations: ActivationStore;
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
  activation: Activation;
  reply: PromiseWithResolvers<ActivationRecord>;
  onPart: OnPart | undefined;
  facts: CallFacts;
  /** Once the outbox has been asked to note the call. */
  noted?: Promise<void>;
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
    const invocation = this.#invocationOf(call, onPart !== undefined);
    if (outbox && isAsync) {
      invocation.isKept = true;
      return this.#follow(invocation, this.#keepAndSend(outbox, invocation, reservation));
    }
    const send = (): Promise<void> => dispatcher.sendCall(invocation, reservation);
    if (outbox && call.streamKey) {
      // A web app's response does not pass through here, so it cannot be held back until the note is made.
      const noted = outbox.noteNamed(call.facts);
      const activation = this.#follow(invocation, noted.then(send));
      this.#forgetWhenOver(call.facts, activation);
      return activation;
    }
    const activation = this.#follow(invocation, send(), onPart);
    return { ...activation, detach: async () => this.#noteNamed(this.#open.get(activation.id)) };
  }

  /**
   * For a call that may have been sent before. Without a durable bus, such a call has a record by now, or is open here,
   * since `resume` has taken up the outbox. With one, it may be in any invoker's topic, so every copy must claim it.
   */
  invokeOnce(call: Call, reservation: Reservation | undefined): Activation {
    const open = this.#open.get(call.facts.activationId);
    if (open) {
      reservation?.sent();
      return open.activation;
    }
    const isKept = this.#options.outbox !== undefined;
    const invocation = { ...this.#invocationOf(call, false), isKept, mayHaveCopies: !isKept };
    return this.#follow(invocation, this.#sendUnlessRecorded(invocation, reservation));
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
    const call = this.#open.get(part.activationId);
    if (!call?.onPart) return;
    this.#noteNamed(call);
    afterNote(call, () => call.onPart?.(part));
  }

  hearRecord(record: ActivationRecord): void {
    const call = this.#open.get(record.activationId);
    if (!call) return;
    this.#options.onRecord(record);
    afterNote(call, () => call.reply.resolve(record));
  }

  stop(): void {
    for (const { reply } of this.#open.values()) reply.reject(platformStopped());
  }

  #invocationOf(call: Call, mayStream: boolean): Invocation {
    return { type: "invoke", ...this.#options.dispatcher.sender, ...call, mayHaveCopies: false, mayStream };
  }

  async #sendUnlessRecorded(invocation: Invocation, reservation: Reservation | undefined): Promise<void> {
    const { outbox, dispatcher } = this.#options;
    const isRecorded = await this.#endIfRecorded(invocation.facts);
    if (isRecorded) return reservation?.sent();
    if (outbox) return this.#keepAndSend(outbox, invocation, reservation);
    await dispatcher.sendCall(invocation, reservation);
    this.#watchForRecord(invocation.facts);
  }

  async #endIfRecorded({ namespace, activationId }: CallFacts): Promise<boolean> {
    const record = await this.#options.activations.get(namespace, activationId);
    if (record) this.#open.get(activationId)?.reply.resolve(record);
    return record !== undefined;
  }

  /** If another controller's copy has won the claim, the reply goes to that controller, and only the store tells. */
  async #watchForRecord(facts: CallFacts): Promise<void> {
    for (let pauseMs = FIRST_LOOK_MS; ; pauseMs = Math.min(2 * pauseMs, LONGEST_LOOK_MS)) {
      await sleep(pauseMs, undefined, { ref: false });
      if (!this.#open.has(facts.activationId)) return;
      // While the store is away, the next look tries again.
      await this.#endIfRecorded(facts).catch(() => {});
    }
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

  #noteNamed(call: OpenCall | undefined): Promise<void> | undefined {
    const { outbox } = this.#options;
    if (call && outbox && !call.noted) {
      call.noted = outbox.noteNamed(call.facts);
      this.#forgetWhenOver(call.facts, call.activation);
    }
    return call?.noted;
  }

  /** The note stays for a call whose record never comes, and if this fails. The next start then deals with it. */
  #forgetWhenOver(facts: CallFacts, { accepted, record }: Activation): void {
    const forget = (): Promise<void> | undefined => this.#options.outbox?.forgetNamed(facts);
    record.then(forget, () => accepted.catch(forget)).catch(() => {});
  }

  #follow(invocation: Invocation, accepted: Promise<unknown>, onPart?: OnPart): Activation {
    const { activationId: id, timeoutMs } = invocation.facts;
    const reply = Promise.withResolvers<ActivationRecord>();
    accepted.catch(reply.reject);
    const { patienceMs, webLifetimeMs } = this.#options;
    const longestMs = timeoutMs + (invocation.streamKey ? webLifetimeMs : 0);
    const deadlineMs = (longestMs + patienceMs) * (invocation.retriesLeft + 1);
    const record = withDeadline(reply.promise, deadlineMs, "the invoker's reply").finally(() => this.#open.delete(id));
    if (invocation.isKept) this.#releaseWhenRecorded(invocation, record);
    const activation = { id, accepted, record };
    this.#open.set(id, { activation, reply, onPart, facts: invocation.facts });
    return activation;
  }

  #releaseWhenRecorded(invocation: Invocation, record: Promise<ActivationRecord>): void {
    // If either fails, the copy stays in the outbox, and the next start looks for the call's record and releases it.
    record.then(() => this.#options.outbox?.release(invocation)).catch(() => {});
  }
}

/** Keeps a response's parts and its record in order. A response goes on even if the store could not take the note. */
function afterNote({ noted }: OpenCall, pass: () => void): void {
  if (noted) noted.then(pass, pass);
  else pass();
}
