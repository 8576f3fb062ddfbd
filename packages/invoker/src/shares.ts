import type { Pool } from "./pool.ts";

/** What each namespace's calls hold of the host, and so whose turn it is when the host is full. */
export class Shares {
  readonly #heldMb = new Map<string, number>();

  /** Idle clones do not count, since anyone may evict them. */
  constructor(pools: Iterable<Pool>) {
    for (const pool of pools) {
      const clones = pool.busy + Math.min(pool.waiters.length, pool.starting + pool.idle.length);
      this.#heldMb.set(pool.namespace, this.#heldByNamespaceOf(pool) + clones * pool.memoryMb);
    }
  }

  /** The pool whose namespace holds least and, among those, whose call has waited longest. Give it at least one. */
  neediest(pools: Pool[]): Pool {
    const arrival = (pool: Pool): number => pool.nextInLine?.arrival ?? 0;
    const isNeedier = (one: Pool, other: Pool): boolean =>
      (this.#heldByNamespaceOf(one) - this.#heldByNamespaceOf(other) || arrival(one) - arrival(other)) < 0;
    return pools.reduce((neediest, pool) => (isNeedier(pool, neediest) ? pool : neediest));
  }

  /** Whether the clone that `holder` has just freed should make way for `starved`, though calls of its own are waiting. */
  mustYield(holder: Pool, starved: Pool): boolean {
    if (holder === starved) return false;
    const isOverShare =
      this.#heldByNamespaceOf(starved) + starved.memoryMb < this.#heldByNamespaceOf(holder) + holder.memoryMb;
    if (holder.namespace !== starved.namespace && isOverShare) return true;
    return starved.size === 0 && (starved.waiters[0]?.arrival ?? 0) < (holder.waiters[0]?.arrival ?? 0);
  }

  #heldByNamespaceOf({ namespace }: Pool): number {
    return this.#heldMb.get(namespace) ?? 0;
  }
}
