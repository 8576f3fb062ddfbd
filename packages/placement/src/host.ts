import type { InvokerReport } from "@fireworks/core";

/** Sophon's decay rate: the chance that a clone is wanted again falls as exp(-0.3 x seconds idle). */
const DECAY_PER_MS = 0.3 / 1000;

/** The clone that a call needs. */
export interface Need {
  versionId: string;
  memoryMb: number;
}

export interface PlacementRequest extends Need {
  /** The function's name, which keeps its place in the sticky order across versions. */
  key: string;
  /** Whether the function is a tenant's, which only some hosts will run. */
  isForTenant?: boolean;
}

/** A call that has been placed on a host, and that no report of the host's has taken in yet. */
export interface Debit {
  versionId: string;
  costMb: number;
  /** The call's position in the invoker's topic. It is infinite until the bus has said, so that no report covers it. */
  position: number;
  /** What the call is expected to do there: join a busy clone, take an idle one, start one, or wait behind `--max-clones`. */
  effect: "joins" | "takes-idle" | "starts" | "waits";
}

interface Pool {
  costMb: number;
  hasSnapshot: boolean;
  maxClones: number;
  concurrency: number;
  /** In the clones that are busy, or starting for a call. */
  freeSeats: number;
  /** Those that run and those that wait. The calls that share a clone count as one. */
  calls: number;
  /** On this controller's clock, oldest first. */
  idleSince: number[];
}

/**
 * One invoker as a controller pictures it. A report is out of date as soon as another call is sent, so each call is
 * noted as a debit, and its expected effect is applied on top of the report. A report says how far the invoker has read
 * its topic. The debits before that position are in its figures and are dropped, and the rest are applied again.
 */
export class Host {
  readonly id: string;
  readonly debits = new Set<Debit>();
  #report: InvokerReport;
  #pools = new Map<string, Pool>();
  #activeMb = 0;
  #idleMb = 0;

  constructor(report: InvokerReport) {
    this.id = report.id;
    this.#report = report;
  }

  /** What is not in use by calls. Idle clones count as available, since they can be evicted. */
  get availableMb(): number {
    return this.#report.budgetMb - this.#activeMb;
  }

  get takesTenants(): boolean {
    return this.#report.takesTenants;
  }

  get versions(): Iterable<string> {
    return this.#pools.keys();
  }

  /** Whether a call would need no new clone. */
  hasIdle(versionId: string): boolean {
    const pool = this.#pools.get(versionId);
    return pool !== undefined && (pool.idleSince.length > 0 || pool.freeSeats > 0);
  }

  hasSnapshot(versionId: string): boolean {
    return this.#pools.get(versionId)?.hasSnapshot ?? false;
  }

  costOf({ memoryMb }: Need): number {
    return memoryMb + this.#report.overheadMb;
  }

  hasRoomFor(need: Need): boolean {
    return this.availableMb >= this.costOf(need);
  }

  /**
   * How many of the version's calls must end before `--max-clones` lets another run. It counts calls and not clones,
   * because a clone that is starting as a spare, or stopping, uses up the limit only for a moment.
   */
  callsAhead(versionId: string): number {
    const pool = this.#pools.get(versionId);
    return pool ? Math.max(0, pool.calls + 1 - pool.maxClones) : 0;
  }

  canStart(need: Need): boolean {
    return this.hasRoomFor(need) && this.callsAhead(need.versionId) === 0;
  }

  isLargeEnoughFor(need: Need): boolean {
    return this.#report.budgetMb >= this.costOf(need);
  }

  /** The warm starts that a new clone may be expected to cost, by evicting the clones that have idled longest. */
  evictionCost(need: Need, now: number): number {
    let lackingMb = this.costOf(need) - (this.availableMb - this.#idleMb);
    if (lackingMb <= 0) return 0;
    const idle: [since: number, costMb: number][] = [];
    for (const { idleSince, costMb } of this.#pools.values()) {
      for (const since of idleSince) idle.push([since, costMb]);
    }
    let cost = 0;
    for (const [since, costMb] of idle.sort(([one], [other]) => one - other)) {
      cost += Math.exp(-DECAY_PER_MS * (now - since));
      lackingMb -= costMb;
      if (lackingMb <= 0) break;
    }
    return cost;
  }

  debit(need: Need): Debit {
    const debit: Debit = {
      versionId: need.versionId,
      costMb: this.costOf(need),
      position: Number.POSITIVE_INFINITY,
      effect: "starts",
    };
    this.debits.add(debit);
    this.#charge(debit, true);
    return debit;
  }

  /** Returns the versions whose pools may have changed. A report older than the last is ignored. */
  update(report: InvokerReport, now: number): string[] {
    if (isOlder(report, this.#report)) return [];
    const changed = report.hasAllPools ? [...this.#pools.keys()] : [];
    if (report.hasAllPools) this.#pools = new Map();
    for (const pool of report.pools) {
      this.#pools.set(pool.versionId, poolFrom(pool, now));
      changed.push(pool.versionId);
    }
    this.#report = report;
    this.#activeMb = report.activeMb;
    this.#idleMb = report.idleMb;
    for (const debit of this.debits) {
      if (debit.position < report.readUpTo) this.debits.delete(debit);
      else this.#charge(debit, coversPool(report, debit.versionId));
    }
    return changed;
  }

  /**
   * Every report replaces the totals of memory, so those are always charged. A pool that the report left out has
   * already been charged for this debit, and must not be charged twice.
   */
  #charge(debit: Debit, isPoolFresh: boolean): void {
    if (isPoolFresh) debit.effect = this.#addCall(debit.versionId);
    if (debit.effect === "starts" || debit.effect === "takes-idle") this.#activeMb += debit.costMb;
    if (debit.effect === "takes-idle") this.#idleMb -= debit.costMb;
  }

  #addCall(versionId: string): Debit["effect"] {
    const pool = this.#pools.get(versionId);
    if (!pool) return "starts";
    if (pool.freeSeats > 0) {
      pool.freeSeats--;
      return "joins";
    }
    pool.calls++;
    if (pool.calls <= pool.maxClones) pool.freeSeats += pool.concurrency - 1;
    if (pool.idleSince.length > 0) {
      pool.idleSince.pop();
      return "takes-idle";
    }
    return pool.calls > pool.maxClones ? "waits" : "starts";
  }
}

/** `session` grows each time that the invoker joins, and `sequence` with each report. */
function isOlder(report: InvokerReport, than: InvokerReport): boolean {
  if (report.session !== than.session) return report.session < than.session;
  return report.sequence < than.sequence;
}

function coversPool({ hasAllPools, pools }: InvokerReport, versionId: string): boolean {
  return hasAllPools || pools.some((pool) => pool.versionId === versionId);
}

function poolFrom(reported: InvokerReport["pools"][number], now: number): Pool {
  const { costMb, hasSnapshot, maxClones = Number.POSITIVE_INFINITY, busy, waiting, idle } = reported;
  const idleSince = idle.map(({ idleMs }) => now - idleMs).sort((one, other) => one - other);
  const { concurrency = 1, freeSeats = 0 } = reported;
  const calls = busy + Math.ceil(waiting / concurrency);
  return { costMb, hasSnapshot, maxClones, concurrency, freeSeats, calls, idleSince };
}
