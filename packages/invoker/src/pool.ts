import type { Clone } from "@fireworks/snapshotter";
import { Demand } from "./demand.ts";
import type { Secrets, Supply } from "./supply.ts";

/** A shorter wait is not worth a move, which costs writes to the bus and the store, and often a restore. */
const STUCK_AFTER_MS = 1000;
/** Bounds the work of a report, and the moves that one report can cause, however long the queue is. */
const MOST_STUCK = 32;

/** A clone, and what the scheduler knows of its life. */
export interface Member {
  readonly pool: Pool;
  readonly clone: Clone;
  /** The secrets that it started with. It may have kept them, so it is not used once they change. */
  readonly secrets: Secrets;
  /** `snapshot` lasts only from its restore to the call that was waiting for it. */
  kind: "snapshot" | "spare" | "warm";
  idleSince: number;
  /** The call that has it. */
  holder?: Waiter | undefined;
  idleTimer?: NodeJS.Timeout;
  /** A spare's rehearsals, which end early once a call has it. If they failed, it is of no use. */
  rehearsed?: Promise<void>;
}

export interface Waiter extends PromiseWithResolvers<Member> {
  /** Its place among the waiters of all pools. */
  readonly arrival: number;
  readonly depth: number;
  readonly since: number;
  /** A call can run on any invoker. A build is for this one. */
  readonly isMovable: boolean;
}

/** One version's clones, and the calls that wait for one. */
export class Pool {
  readonly supply: Supply;
  readonly waiters: Waiter[] = [];
  readonly idle: Member[] = [];
  readonly demand = new Demand();
  secrets: Secrets = {};
  /** Clones that are starting, running, idle or stopping. */
  size = 0;
  starting = 0;
  /** False until a clone has served, and after one fails to start: a broken version must not be restored in a loop. */
  wantsSpares = false;
  isRetired = false;
  /** Clones that a call or a build holds. */
  busy = 0;
  /** Set for a moment after a call takes a new clone, when starting its replacement would slow that call. */
  refillTimer: NodeJS.Timeout | undefined;
  /** One timer for each call that is said to be on its way. */
  readonly expected: NodeJS.Timeout[] = [];

  constructor(supply: Supply) {
    this.supply = supply;
  }

  get namespace(): string {
    return this.supply.version.namespace;
  }

  get memoryMb(): number {
    return this.supply.version.size.memoryMb;
  }

  count(kind: Member["kind"]): number {
    return this.idle.filter((member) => member.kind === kind).length;
  }

  /** The warm clone that was used last, since it is quickest and lets the others expire. Else a spare. */
  nextIdle(): Member | undefined {
    return this.idle.findLast(({ kind }) => kind === "warm") ?? this.idle[0];
  }

  get isAtLimit(): boolean {
    return this.size >= (this.supply.version.maxClones ?? Number.POSITIVE_INFINITY);
  }

  get canGrow(): boolean {
    // While the template is being built, more starts would only hold memory.
    return !this.isAtLimit && (this.supply.report !== undefined || this.starting === 0);
  }

  /** The first waiter that no starting clone is meant for. */
  get unserved(): Waiter | undefined {
    return this.waiters[this.starting];
  }

  /** The calls that have waited a while and that no starting clone is meant for, longest first. */
  stuckWaiters(now: number): Waiter[] {
    const next = this.waiters.slice(this.starting, this.starting + MOST_STUCK);
    return next.filter(({ isMovable, since }) => isMovable && now - since >= STUCK_AFTER_MS);
  }

  get sparesWanted(): number {
    const { spares, fresh } = this.supply.version;
    const reusable = fresh ? 0 : this.count("warm") + this.busy;
    return Math.max(spares ?? this.demand.spares(performance.now(), reusable), this.expected.length);
  }

  get surplusSpares(): Member[] {
    return this.idle.filter(({ kind }) => kind === "spare").slice(this.sparesWanted);
  }

  /** It has nothing for the scheduler to do. */
  get isDormant(): boolean {
    return this.size === 0 && this.waiters.length === 0 && !this.lacksSpares;
  }

  get lacksSpares(): boolean {
    const coming = this.starting - this.waiters.length;
    // A spare is not worth rebuilding a snapshot that the quota has evicted.
    const isSupplied = this.expected.length > 0 || this.supply.report !== undefined;
    return this.wantsSpares && !this.isRetired && isSupplied && this.count("spare") + coming < this.sparesWanted;
  }
}
