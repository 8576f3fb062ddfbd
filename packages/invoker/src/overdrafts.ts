import type { Pool, Waiter } from "./pool.ts";

/**
 * A function that waits for a call of its own holds its clone meanwhile, so a full host could wait for ever. One call
 * at each depth may therefore start past the limits. The deepest call then always gets a clone, and the limits are
 * passed by no more clones than there are depths.
 */
export class Overdrafts {
  readonly #waiting = new Map<Waiter, Pool>();
  readonly #holders = new Map<number, Waiter>();

  noteWaiting(waiter: Waiter, pool: Pool): void {
    if (waiter.depth > 0) this.#waiting.set(waiter, pool);
  }

  noteServed(waiter: Waiter): void {
    this.#waiting.delete(waiter);
  }

  /** Tells whether the waiter's call had an overdraft. */
  repay(waiter: Waiter): boolean {
    return this.#holders.get(waiter.depth) === waiter && this.#holders.delete(waiter.depth);
  }

  /** Yields the pool of each waiter that may now overdraw, having put that waiter first in line. */
  *grant(isBlocked: (pool: Pool) => boolean): Generator<Pool> {
    for (const [waiter, pool] of this.#waiting) {
      const place = pool.waiters.indexOf(waiter);
      const hasCloneComing = place < pool.providedFor;
      if (hasCloneComing || this.#holders.has(waiter.depth) || !isBlocked(pool)) continue;
      this.#holders.set(waiter.depth, waiter);
      pool.waiters.unshift(...pool.waiters.splice(place, 1));
      yield pool;
    }
  }
}
