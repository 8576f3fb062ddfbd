import type { FunctionVersion } from "@fireworks/core";
import type { Clone } from "@fireworks/snapshotter";
import type { CloneCalls } from "./clone-calls.ts";
import type { CloneSource, Secrets } from "./clone-source.ts";
import type { Seats } from "./seats.ts";
import { SpareForecast } from "./spare-forecast.ts";

/** A shorter wait is not worth a move, which costs writes to the bus and the store, and often a restore. */
const STUCK_AFTER_MS = 1000;
/** Bounds the work of a report, and the moves that one report can cause, however long the queue is. */
const MOST_STUCK = 32;

/** A clone, and what the scheduler knows of its life. */
export interface PooledClone {
  readonly pool: Pool;
  readonly clone: Clone;
  /** The secrets that it started with. It may have kept them, so it is not used once they change. */
  readonly secrets: Secrets;
  /** `snapshot` lasts only from its restore to the call that was waiting for it. */
  kind: "snapshot" | "spare" | "warm";
  idleSince: number;
  readonly seats: Seats;
  /** Set by its first call, or by a spare's rehearsal. */
  calls?: CloneCalls;
  /** The call that took it when it was idle. */
  holder?: Waiter | undefined;
  idleTimer?: NodeJS.Timeout;
  /** A spare's rehearsals, which end early once a call has it. If they failed, it is of no use. */
  rehearsed?: Promise<void>;
}

/** Whether work that its calls have left behind is still running. */
export const hasLeftovers = ({ calls }: PooledClone): boolean => calls?.hasLeftovers ?? false;

/** A call that waits for a clone. */
export interface Waiter extends PromiseWithResolvers<PooledClone> {
  /** Its place in the order in which work came to the host, over all pools. */
  readonly arrival: number;
  /** How many calls, each made from within the last, have led to it. */
  readonly depth: number;
  readonly since: number;
}

/** Work that waits for one clone's worth of memory, and leaves a clone in it. */
export interface RoomRequest {
  readonly arrival: number;
  run(secrets: Secrets): Promise<Clone>;
  refuse(reason: Error): void;
}

/** One version's clones, and the calls that wait for one. */
export class Pool {
  readonly source: CloneSource;
  readonly waiters: Waiter[] = [];
  readonly roomRequests: RoomRequest[] = [];
  readonly idle: PooledClone[] = [];
  /** The clones that have a call, in the order in which they got their first. */
  readonly inUse = new Set<PooledClone>();
  readonly forecast = new SpareForecast();
  /** The values that the last call saw. A clone is current only if it holds this very object. */
  secrets: Secrets = {};
  /** Clones that are starting, running, idle or stopping. */
  size = 0;
  starting = 0;
  /** How many of the starting clones wait for their template to be made. */
  preparing = 0;
  /** How many of its clones only finish the calls that they share, or the work that calls have left. */
  leaving = 0;
  /** Set once a call has waited too long for a seat in the clones that have one free, until another clone is up. */
  isOutgrown = false;
  /** How many of its calls have been confirmed (seats.ts). */
  confirmed = 0;
  seatTimer: NodeJS.Timeout | undefined;
  /** False until a clone has proved itself, and after one fails: a broken version must not be restored in a loop. */
  wantsSpares = false;
  isRetired = false;
  /** Set for a moment after a call takes a new clone, when starting its replacement would slow that call. */
  refillTimer: NodeJS.Timeout | undefined;
  /** One timer for each call that is said to be on its way. */
  readonly expected: NodeJS.Timeout[] = [];

  constructor(source: CloneSource) {
    this.source = source;
  }

  get version(): FunctionVersion {
    return this.source.version;
  }

  get namespace(): string {
    return this.version.namespace;
  }

  get memoryMb(): number {
    return this.version.size.memoryMb;
  }

  get maxClones(): number {
    return this.version.maxClones ?? Number.POSITIVE_INFINITY;
  }

  /** A clone that is leaving does not count, since one WebSocket in it would keep all other calls out. */
  get isAtLimit(): boolean {
    return this.size - this.leaving >= this.maxClones;
  }

  get busy(): number {
    return this.inUse.size;
  }

  get concurrency(): number {
    return this.source.concurrency;
  }

  get freeSeats(): number {
    if (this.concurrency === 1) return 0;
    return this.inUse.values().reduce((total, { seats }) => total + seats.free, 0);
  }

  /** A seat that is free will most likely admit a call in a moment, and a clone that is warm serves it best. */
  get needsAnotherClone(): boolean {
    return this.waiters.length > (this.isOutgrown ? 0 : this.freeSeats);
  }

  /** How many of the waiting calls will soon have a seat, in a clone that is in use or in one that is starting. */
  get providedFor(): number {
    return (this.isOutgrown ? 0 : this.freeSeats) + this.starting * this.concurrency;
  }

  get canRestore(): boolean {
    return this.source.templateFor(this.secrets) !== undefined;
  }

  get isBeingPrepared(): boolean {
    return this.preparing > 0 || this.roomRequests.length > 0;
  }

  /** Whether calls need a template that is not there, and that nobody is making. */
  get lacksTemplate(): boolean {
    if (this.isBeingPrepared || this.canRestore) return false;
    // At the limit, a call waits for one of the clones that there are. Only a nested call may start another.
    if (this.isAtLimit) return this.waiters.some(({ depth }) => depth > 0);
    return this.waiters.length > this.providedFor || (this.wantsSpares && this.expected.length > this.size);
  }

  /** What a new clone would be started for: a request for room, or the first call that is not provided for. */
  get nextInLine(): { arrival: number } | undefined {
    const unserved = this.waiters[this.providedFor];
    return this.roomRequests[0] ?? (unserved && this.canRestore ? unserved : undefined);
  }

  /** Keeps the spares and the snapshot of a function that is in use. */
  noteUse(idleMs: number): void {
    this.forecast.noteUse(performance.now(), idleMs);
    this.source.template?.upkeep?.noteUse();
  }

  countIdle(kind: PooledClone["kind"]): number {
    return this.idle.filter((pooled) => pooled.kind === kind).length;
  }

  /** The clone in use that the next call should join. The oldest comes first, so that the others empty. */
  nextShared(): PooledClone | undefined {
    return this.concurrency === 1 ? undefined : this.inUse.values().find(({ seats }) => seats.admitsAnother);
  }

  /** The warm clone that was used last, since it is quickest and lets the others expire. Else a spare. */
  nextIdle(): PooledClone | undefined {
    const isWarm = ({ kind }: PooledClone): boolean => kind === "warm";
    const isQuiet = (pooled: PooledClone): boolean => isWarm(pooled) && (this.source.isWebApp || !hasLeftovers(pooled));
    return this.idle.findLast(isQuiet) ?? this.idle.findLast(isWarm) ?? this.idle[0];
  }

  /** The calls that have waited a while and that are not provided for, longest first. */
  stuckWaiters(now: number): Waiter[] {
    const next = this.waiters.slice(this.providedFor, this.providedFor + MOST_STUCK);
    return next.filter(({ since }) => now - since >= STUCK_AFTER_MS);
  }

  get sparesWanted(): number {
    const { spares, fresh } = this.version;
    const reusable = fresh ? 0 : this.countIdle("warm") + this.busy;
    return Math.max(spares ?? this.forecast.spares(performance.now(), reusable), this.expected.length);
  }

  get surplusSpares(): PooledClone[] {
    return this.idle.filter(({ kind }) => kind === "spare").slice(this.sparesWanted);
  }

  /** A spare alone is not worth making a template again that the quota has evicted. */
  get lacksSpares(): boolean {
    if (!this.wantsSpares || this.isRetired) return false;
    const coming = this.starting - Math.ceil(Math.max(0, this.waiters.length - this.freeSeats) / this.concurrency);
    return this.countIdle("spare") + coming < this.sparesWanted && this.canRestore;
  }

  get isEmpty(): boolean {
    return this.size === 0 && this.waiters.length === 0 && this.roomRequests.length === 0;
  }

  /** It has nothing for the scheduler to do. */
  get isDormant(): boolean {
    return this.isEmpty && !this.lacksSpares && !this.lacksTemplate;
  }
}
