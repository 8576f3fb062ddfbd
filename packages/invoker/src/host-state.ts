import type { HostState, PoolState } from "@fireworks/core";
import type { Member, Pool } from "./pool.ts";

export type SchedulerState = Omit<HostState, "vmm" | "accel">;

export interface Holdings extends Pick<HostState, "budgetMb" | "overheadMb" | "queued"> {
  usedMb: number;
  /** The pools that have clones or waiters. */
  active: Iterable<Pool>;
}

/** Describes the `listed` pools. `returning` is about to be given back fit for another call, and counts as that. */
export function describeHost(holdings: Holdings, listed: Iterable<Pool>, returning?: Member): SchedulerState {
  const { budgetMb, overheadMb, queued, usedMb, active } = holdings;
  const costMb = (pool: Pool): number => pool.memoryMb + overheadMb;
  const comesFree = returning && !returning.pool.supply.version.fresh && returning.pool.waiters.length === 0;
  let [idleMb, waitingMb] = [comesFree ? costMb(returning.pool) : 0, 0];
  for (const pool of active) {
    idleMb += pool.idle.length * costMb(pool);
    waitingMb += Math.max(0, pool.waiters.length - pool.starting) * costMb(pool);
  }
  const now = performance.now();
  const pools = Array.from(listed, (pool): PoolState => {
    const idle: PoolState["idle"] = pool.idle.map(({ kind, idleSince }) => ({
      kind: kind === "warm" ? kind : "spare",
      idleMs: Math.round(now - idleSince),
    }));
    if (comesFree) idle.push({ kind: "warm", idleMs: 0 });
    const { supply, isAtLimit, busy } = pool;
    const hasSnapshot = supply.report !== undefined;
    return { versionId: supply.version.id, costMb: costMb(pool), hasSnapshot, isAtLimit, busy, idle };
  });
  return { budgetMb, overheadMb, activeMb: usedMb - idleMb + waitingMb, idleMb, queued, pools };
}
