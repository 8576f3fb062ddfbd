import type { Pool } from "./pool.ts";

/** What each namespace's calls hold of the host, and so whose turn it is when the host is full. */
export class Shares {
  readonly #heldMb = new Map<string, number>();

  /** Idle clones do not count, since anyone may evict them. */
  constructor(pools: Iterable<Pool>) {
    for (const pool of pools) {
      const clones = pool.busy + Math.min(pool.waiters.length, pool.starting + pool.idle.length);
      this.#heldMb.set(pool.namespace, this.#of(pool) + clones * pool.memoryMb);
    }
  }

  /** The pool whose namespace holds least and, among those, whose call has waited longest. */
  neediest(pools: Pool[]): Pool | undefined {
    const arrival = (pool: Pool): number => pool.unserved?.arrival ?? 0;
    return pools.sort((one, other) => this.#of(one) - this.#of(other) || arrival(one) - arrival(other))[0];
  }

  /** Whether the clone that `holder` has just freed should make way for `starved`, though calls of its own are waiting. */
  mustYield(holder: Pool, starved: Pool): boolean {
    if (holder === starved) return false;
    const isOverShare = this.#of(starved) + starved.memoryMb < this.#of(holder) + holder.memoryMb;
    if (holder.namespace !== starved.namespace && isOverShare) return true;
    return starved.size === 0 && (starved.waiters[0]?.arrival ?? 0) < (holder.waiters[0]?.arrival ?? 0);
  }

  #of({ namespace }: Pool): number {
    return this.#heldMb.get(namespace) ?? 0;
  }
}
