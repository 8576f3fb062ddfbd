import type { HostState, PoolState } from "@fireworks/core";
import type { MemoryBudget } from "./memory-budget.ts";
import type { Pool, PooledClone } from "./pool.ts";

export type SchedulerState = Omit<HostState, "vmm" | "accel" | "takesTenants">;

/** A call that has been read from the bus, and has not asked for its clone yet. */
export interface Arrival {
  versionId: string;
  memoryMb: number;
}

export interface Holdings {
  budget: MemoryBudget;
  queued: number;
  /** The pools that have clones or waiters. */
  active: Iterable<Pool>;
  arriving: Iterable<Arrival>;
}

/** A pool's numbers once the arriving calls have asked for their clones, and the returning clone is back. */
interface Outlook {
  busy: number;
  waiting: number;
  idle: number;
  freeSeats: number;
  /** How many more clones the waiting calls need, of those that `--max-clones` allows. */
  toStart: number;
}

/**
 * Describes the `listed` pools as they are about to be. `returning` is about to be given back fit for another call, and
 * counts as that. Arriving calls count as if they had asked for their clones: a controller stops allowing for a call
 * once a report says that it has been read, and would otherwise promise the same clone to a second call.
 */
export function describeHost(holdings: Holdings, listed: Iterable<Pool>, returning?: PooledClone): SchedulerState {
  const { budget, queued, active } = holdings;
  const { totalMb: budgetMb, overheadMb, usedMb } = budget;
  const arrivals = Map.groupBy(holdings.arriving, ({ versionId }) => versionId);
  const outlookOf = (pool: Pool): Outlook =>
    lookAhead(pool, arrivals.get(pool.version.id)?.length ?? 0, returning?.pool === pool);

  let idleMb = 0;
  let neededMb = 0;
  const arrivalsWithoutClones = new Map(arrivals);
  for (const pool of active) {
    const { idle, toStart } = outlookOf(pool);
    idleMb += idle * budget.costOf(pool);
    neededMb += toStart * budget.costOf(pool);
    arrivalsWithoutClones.delete(pool.version.id);
  }
  for (const arrival of [...arrivalsWithoutClones.values()].flat()) neededMb += budget.costOf(arrival);
  const activeMb = usedMb - idleMb + neededMb;

  const now = performance.now();
  const pools = Array.from(listed, (pool): PoolState => {
    const { busy, waiting, idle, freeSeats } = outlookOf(pool);
    const { version } = pool;
    // Otherwise its calls wait only for their turn to start a clone, and would do so on another host too.
    const isBlocked = pool.isAtLimit || activeMb > budgetMb;
    return {
      versionId: version.id,
      costMb: budget.costOf(pool),
      hasSnapshot: pool.source.template !== undefined,
      maxClones: version.maxClones,
      ...(pool.concurrency > 1 && { concurrency: pool.concurrency, freeSeats }),
      busy,
      waiting,
      stuck: isBlocked ? pool.stuckWaiters(now).length : 0,
      idle: idleClones(pool, returning?.pool === pool, now).slice(0, idle),
    };
  });
  return { budgetMb, overheadMb, activeMb, idleMb, queued, pools };
}

function lookAhead(pool: Pool, arriving: number, hasReturning: boolean): Outlook {
  const { fresh } = pool.version;
  const free = pool.idle.length + (hasReturning && !fresh ? 1 : 0);
  const { concurrency } = pool;
  const seats = pool.isOutgrown ? 0 : pool.freeSeats;
  const unseated = Math.max(0, pool.waiters.length + arriving - seats);
  const served = Math.min(free, Math.ceil(unseated / concurrency));
  const waiting = Math.max(0, unseated - served * concurrency);
  return {
    busy: pool.busy - (hasReturning ? 1 : 0) + served,
    waiting,
    idle: free - served,
    freeSeats: Math.max(0, seats + served * concurrency - pool.waiters.length - arriving),
    toStart: Math.max(0, Math.min(Math.ceil(waiting / concurrency) - pool.starting, pool.maxClones - pool.size)),
  };
}

/** Calls take these from the end: warm clones before spares, and the one that was used last before the others. */
function idleClones(pool: Pool, hasReturning: boolean, now: number): PoolState["idle"] {
  const spares: PoolState["idle"] = [];
  const warm: PoolState["idle"] = [];
  for (const { kind, idleSince } of pool.idle) {
    const idleMs = Math.round(now - idleSince);
    if (kind === "warm") warm.push({ kind, idleMs });
    else spares.push({ kind: "spare", idleMs });
  }
  if (hasReturning && !pool.version.fresh) warm.push({ kind: "warm", idleMs: 0 });
  return [...spares, ...warm];
}
