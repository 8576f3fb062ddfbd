import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import {
  type ActivationRecord,
  CLUSTER_TOPIC,
  HEARTBEAT_MS,
  type HostState,
  type Invocation,
  type InvokerReport,
  invokerTopic,
  regularly,
  retryUntilAborted,
  type ToInvoker,
  withDeadline,
} from "@fireworks/core";
import { type DeliveryOptions, Journal } from "./journal.ts";
import { Ownership, type Place } from "./ownership.ts";
import type { Runner } from "./runner.ts";

const JOIN_MS = 300_000;
const JOIN_AGAIN_MS = 5000;
/** Several changes to the clones then share one announcement. */
const ANNOUNCE_DELAY_MS = 50;

type CallHandler = (invocation: Invocation, place: Place) => void;

/**
 * An invoker's place in the cluster. It joins its topic, joins again whenever it is fenced, and reports its state.
 *
 * The heartbeat is a `settled` message, empty if need be, and the invoker announces itself each time that it reads one
 * back. So an invoker that cannot write or read its topic falls silent, and a controller takes over its calls.
 */
export class Membership implements AsyncDisposable {
  isDraining = false;

  readonly #options: DeliveryOptions;
  readonly #runner: Runner;
  readonly #onCall: CallHandler;
  /** Tells this process's `joined` from that of an earlier run, or of another invoker with the same name. */
  #process = randomUUID();
  readonly #firstJoin = Promise.withResolvers<void>();
  readonly #leaving = new AbortController();
  readonly #undo = new AsyncDisposableStack();
  #journal: Journal | undefined;
  #ownership: Ownership | undefined;
  /** The calls that the next heartbeat will name. */
  #settled: number[] = [];
  #reports = 0;
  #announceTimer: NodeJS.Timeout | undefined;

  constructor(options: DeliveryOptions, runner: Runner, onCall: CallHandler) {
    this.#onCall = onCall;
    this.#options = options;
    this.#runner = runner;
    setMaxListeners(0, this.#leaving.signal);
  }

  async join(): Promise<void> {
    const { bus, store, invokerId, log } = this.#options;
    const checkpoint = bus.isDurable ? (await store.delivery.checkpoints())[invokerId] : 0;
    // The checkpoint is also how controllers know to look for this invoker.
    if (checkpoint === undefined) await store.delivery.setCheckpoint(invokerId, 0);
    const place = (invocation: Invocation): Promise<number> => {
      this.#leaving.signal.throwIfAborted();
      return this.write(invocation);
    };
    const onMessage = (message: ToInvoker, position: number): void => this.#receive(message, position);
    const onBreak = (): void => this.#startAfresh();
    this.#journal = this.#undo.use(new Journal({ ...this.#options, onMessage, onBreak, place }, checkpoint ?? 0));
    if (bus.isDurable) {
      // Reading rescues what an earlier run left, by writing it to this topic. Joining first makes this run its owner.
      await this.#writeJoined();
      await this.#journal.read();
    } else {
      // A bus that is not durable delivers only what is published after the reading has begun.
      await this.#journal.read();
      await this.#writeJoined();
    }
    await this.#untilJoined();
    const onFault = (err: unknown): void => log.debug({ err }, "a heartbeat failed");
    this.#undo.use(regularly(HEARTBEAT_MS, () => this.writeSettled(), onFault));
  }

  /**
   * A controller that has taken over from an earlier run trims the topic as it reads, and may trim this run's `joined`
   * away before it is read here. So it is written until one comes back. One too many only begins a new ownership.
   */
  async #untilJoined(): Promise<void> {
    const onFault = (err: unknown): void => this.#options.log.debug({ err }, "the invoker could not ask to join");
    await using _ = regularly(JOIN_AGAIN_MS, () => this.#writeJoined(), onFault);
    await withDeadline(this.#firstJoin.promise, JOIN_MS, "the invoker to read its own topic");
  }

  write(message: ToInvoker): Promise<number> {
    return this.#options.bus.toInvokers.publish(invokerTopic(this.#options.invokerId), message);
  }

  async writeFinished({ position, ownership }: Place, record: ActivationRecord): Promise<void> {
    if (!this.#isBeforeBreak(ownership)) await this.write({ type: "finished", call: position, record });
  }

  /** Notes that the call needs nothing more, even if this invoker is lost. The next heartbeat tells the topic. */
  settle({ position, ownership }: Place): void {
    if (this.#isBeforeBreak(ownership)) return;
    this.#journal?.forget(position);
    this.#settled.push(position);
  }

  async writeSettled(): Promise<void> {
    const calls = this.#settled;
    const process = this.#process;
    this.#settled = [];
    await this.write({ type: "settled", calls }).catch((error) => {
      if (process === this.#process) this.#settled = calls.concat(this.#settled);
      throw error;
    });
  }

  report(state: HostState, hasAllPools: boolean): InvokerReport | undefined {
    if (!this.#ownership) return undefined;
    return {
      ...state,
      session: this.#ownership.position,
      sequence: this.#reports++,
      readUpTo: this.#journal?.next ?? 0,
      id: this.#options.invokerId,
      hasAllPools,
      isDraining: this.isDraining,
    };
  }

  announceSoon(): void {
    this.#announceTimer ??= setTimeout(() => this.announce(), ANNOUNCE_DELAY_MS).unref();
  }

  async announce(): Promise<void> {
    clearTimeout(this.#announceTimer);
    this.#announceTimer = undefined;
    const report = this.report(this.#runner.state(), true);
    if (!report) return;
    // The next heartbeat makes up for an announcement that is lost.
    await this.#options.bus.announcements.publish(CLUSTER_TOPIC, { type: "invoker", report }).catch(() => {});
  }

  /** Starts no more calls. Those that have not started are left for a controller to place again. */
  giveUpCalls(): void {
    this.#leaving.abort();
    this.#endOwnership();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await using _ = this.#undo;
    const { bus, invokerId, log } = this.#options;
    const hasJoined = this.#reports > 0;
    this.giveUpCalls();
    if (!hasJoined) return;
    try {
      await this.writeSettled();
      await bus.announcements.publish(CLUSTER_TOPIC, { type: "invoker-left", id: invokerId });
    } catch (err) {
      log.warn({ err }, "the invoker could not say that it is leaving");
    }
  }

  #receive(message: ToInvoker, position: number): void {
    if (message.type === "joined" || message.type === "fenced") {
      this.#changeOwnership(message, position);
      return;
    }
    const ownership = this.#ownership;
    if (!ownership) return;
    switch (message.type) {
      case "invoke":
        this.#onCall(message, { position, ownership });
        break;
      case "started":
        ownership.confirmStart(message.call);
        break;
      case "settled":
        this.announce();
        break;
      case "finished":
        // It matters only to a rescue.
        break;
      default:
        this.#runner.obey(message);
    }
  }

  #changeOwnership(message: Extract<ToInvoker, { type: "joined" | "fenced" }>, position: number): void {
    const { log, invokerId } = this.#options;
    const wasJoined = this.#ownership !== undefined;
    this.#endOwnership();
    if (this.#leaving.signal.aborted) return;
    if (message.type === "joined" && message.process === this.#process) {
      this.#ownership = new Ownership(position, this.#process);
      this.announce().then(this.#firstJoin.resolve);
    } else if (wasJoined && message.type === "joined") {
      log.error(
        `another invoker has joined as ${invokerId}, so this one takes no more calls; give each its own FW_NAME`,
      );
      this.#reports = 0;
      this.giveUpCalls();
    } else if (wasJoined) {
      log.warn("a controller took this invoker for lost; joining again");
      this.#joinAgain();
    }
  }

  /** It takes a new name, so that a `joined` of its own that it reads once more gives it no calls. */
  #startAfresh(): void {
    this.#endOwnership();
    this.#process = randomUUID();
    this.#settled = [];
    if (!this.#leaving.signal.aborted) this.#joinAgain();
  }

  /** The positions of such an ownership's calls may now be those of others, so the topic is told no more of them. */
  #isBeforeBreak(ownership: Ownership): boolean {
    return ownership.process !== this.#process;
  }

  #joinAgain(): void {
    // This gives up only when the invoker is leaving, and so has no need to join.
    retryUntilAborted(() => this.#writeJoined(), this.#leaving.signal).catch(() => {});
  }

  #writeJoined(): Promise<number> {
    return this.write({ type: "joined", process: this.#process });
  }

  #endOwnership(): void {
    this.#ownership?.end();
    this.#ownership = undefined;
  }
}
