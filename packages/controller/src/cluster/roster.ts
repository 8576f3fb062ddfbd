import { randomUUID } from "node:crypto";
import { EventEmitter } from "node:events";
import type { Bus } from "@fireworks/bus";
import {
  type Announcement,
  CLUSTER_TOPIC,
  HEARTBEAT_MS,
  type InvokerReport,
  type PolicyName,
  regularly,
  withDeadline,
} from "@fireworks/core";
import { Placement } from "@fireworks/placement";
import type { Logger } from "pino";

/** After so many silent heartbeats an invoker gets no new calls, and a controller is not waited for. */
const DOUBTED_BEATS = 4;
const APPLY_MS = 5000;
/** With no heartbeat for so long, the bus was down. */
const BREAK_MS = 60_000;
/** An invoker that was last heard at this heartbeat counts as lost at once. */
const LONG_AGO = Number.NEGATIVE_INFINITY;

export interface RosterOptions {
  controllerId: string;
  bus: Bus;
  policy: PolicyName;
  lostMs: number;
  log: Logger;
  /** Brings this controller up to date with the store. */
  refresh(): Promise<void>;
}

interface Events {
  /** An invoker can take calls. */
  ready: [];
  /** What was asked of this invoker will not be answered. */
  gone: [invokerId: string];
}

/**
 * Who is in the cluster. Silence is counted in this controller's own heartbeats that have come back, not in seconds,
 * so nobody looks lost because the bus is down or because this controller is cut off.
 */
export class Roster extends EventEmitter<Events> implements AsyncDisposable {
  readonly placement: Placement;
  readonly #options: RosterOptions;
  readonly #undo = new AsyncDisposableStack();
  readonly #reports = new Map<string, InvokerReport>();
  readonly #invokersHeardAt = new Map<string, number>();
  readonly #controllersHeardAt = new Map<string, number>();
  readonly #onApplied = new Map<string, (controllerId: string) => void>();
  #beats = 0;
  /** The times of this controller's own heartbeats, in the present unbroken run of those at which an invoker was ready. */
  #serving: { since: number; lastBeatAt: number } | undefined;

  private constructor(options: RosterOptions) {
    super();
    this.setMaxListeners(0);
    this.#options = options;
    this.placement = new Placement(options.policy);
  }

  static async open(options: RosterOptions): Promise<Roster> {
    const { bus, controllerId: id, log } = options;
    await using stack = new AsyncDisposableStack();
    const roster = stack.use(new Roster(options));
    roster.#undo.use(await bus.announcements.subscribe(CLUSTER_TOPIC, (message) => roster.#receive(message)));
    const beat = (): Promise<number> => roster.#announce({ type: "controller", id });
    await beat();
    roster.#undo.defer(async () => {
      // If this is lost, the other controllers drop this one after a few silent heartbeats.
      await roster.#announce({ type: "controller-left", id }).catch(() => {});
    });
    roster.#undo.use(regularly(HEARTBEAT_MS, beat, (err) => log.debug({ err }, "a heartbeat failed")));
    stack.move();
    return roster;
  }

  get invokers(): (InvokerReport & { isSilent: boolean })[] {
    return [...this.#reports.values()].map((report) => ({
      ...report,
      isSilent: this.#silenceOf(report.id) > DOUBTED_BEATS,
    }));
  }

  get controllers(): string[] {
    return [...this.#controllersHeardAt.keys()].sort();
  }

  /** Those that take calls. */
  get readyInvokers(): InvokerReport[] {
    return this.invokers.filter(({ isDraining, isSilent }) => !isDraining && !isSilent);
  }

  /** For how long the bus has worked and some invoker has taken calls, without a break. */
  get servingMs(): number {
    const now = Date.now();
    return this.#serving && now - this.#serving.lastBeatAt < BREAK_MS ? now - this.#serving.since : 0;
  }

  /** For an invoker that has never been heard, silence is counted from the first time that this is asked. */
  isLost(invokerId: string): boolean {
    if (!this.#invokersHeardAt.has(invokerId)) this.#invokersHeardAt.set(invokerId, this.#beats);
    return this.#silenceOf(invokerId) > this.#options.lostMs / HEARTBEAT_MS;
  }

  /** Takes in the report that comes with a call's record, so that placement need not wait for the next heartbeat. */
  notePartial(report: InvokerReport): void {
    const last = this.#reports.get(report.id);
    if (last?.session === report.session && !last.isDraining && this.#silenceOf(report.id) <= DOUBTED_BEATS) {
      this.placement.update(report, performance.now());
    }
  }

  /** Resolves when the other controllers serve what is in the store now. One that misses this finds it in seconds. */
  async spreadChange(): Promise<void> {
    const { controllerId: by, log } = this.#options;
    const awaited = new Set(this.controllers.filter((id) => id !== by));
    const change = randomUUID();
    const { promise: applied, resolve } = Promise.withResolvers<void>();
    this.#onApplied.set(change, (id) => {
      awaited.delete(id);
      if (awaited.size === 0) resolve();
    });
    try {
      await this.#announce({ type: "changed", by, change });
      if (awaited.size > 0) await withDeadline(applied, APPLY_MS, "the other controllers");
    } catch (err) {
      log.warn({ err, controllers: [...awaited] }, "not every controller has confirmed a change");
    } finally {
      this.#onApplied.delete(change);
    }
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#undo.disposeAsync();
  }

  #receive(message: Announcement): void {
    if (message.type === "invoker") this.#noteInvoker(message.report);
    else if (message.type === "invoker-left") this.#drop(message.id, LONG_AGO);
    else if (message.type === "controller-left") this.#controllersHeardAt.delete(message.id);
    else if (message.type === "controller") this.#noteController(message);
    else if (message.by !== this.#options.controllerId) this.#applyChange(message.change);
  }

  /** Reads what another controller has changed, and confirms that to it. */
  #applyChange(change: string): void {
    const { controllerId: id, refresh, log } = this.#options;
    refresh()
      .then(() => this.#announce({ type: "controller", id, applied: change }))
      .catch((err) => log.warn({ err }, "a change could not be read"));
  }

  #noteInvoker(report: InvokerReport): void {
    const { id, session, isDraining } = report;
    const last = this.#reports.get(id);
    if (last && last.session !== session) this.#drop(id, this.#beats);
    if (last?.session !== session) this.#options.log.info({ invoker: id }, "an invoker joined");
    this.#reports.set(id, report);
    this.#invokersHeardAt.set(id, this.#beats);
    if (isDraining) {
      this.placement.remove(id);
    } else {
      this.placement.update(report, performance.now());
      this.emit("ready");
    }
  }

  #noteController({ id, applied }: Extract<Announcement, { type: "controller" }>): void {
    this.#controllersHeardAt.set(id, this.#beats);
    if (applied) this.#onApplied.get(applied)?.(id);
    else if (id === this.#options.controllerId) this.#countOwnBeat();
  }

  #countOwnBeat(): void {
    this.#beats++;
    const isServing = this.readyInvokers.length > 0;
    this.#serving = isServing ? { since: Date.now() - this.servingMs, lastBeatAt: Date.now() } : undefined;
    for (const [other, heardAt] of this.#controllersHeardAt) {
      if (this.#beats - heardAt > DOUBTED_BEATS) this.#controllersHeardAt.delete(other);
    }
    for (const invokerId of this.#reports.keys()) {
      if (this.isLost(invokerId)) this.#drop(invokerId, LONG_AGO);
      else if (this.#silenceOf(invokerId) > DOUBTED_BEATS) this.placement.remove(invokerId);
    }
  }

  #drop(invokerId: string, heardAt: number): void {
    this.#invokersHeardAt.set(invokerId, heardAt);
    this.#reports.delete(invokerId);
    this.placement.remove(invokerId);
    this.emit("gone", invokerId);
  }

  #silenceOf(invokerId: string): number {
    return this.#beats - (this.#invokersHeardAt.get(invokerId) ?? this.#beats);
  }

  #announce(message: Announcement): Promise<number> {
    return this.#options.bus.announcements.publish(CLUSTER_TOPIC, message);
  }
}
