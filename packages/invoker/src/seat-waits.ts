/**
 * Decides when a function whose calls share clones needs another one. Calls that wait for long though seats are free
 * are held up by computing, which another clone can do beside it.
 */
import { availableParallelism } from "node:os";
import type { Pool } from "./pool.ts";

/** Once a function has a clone in use for each core, another helps only if they are all held up for long. */
const PATIENCE_FACTOR_WHEN_CROWDED = 10;
/** Clones that get to this many calls within one wait are doing little for each. */
const PROGRESS_OF_LIGHT_CALLS = 5;

/** Sets `pool.isOutgrown` once its calls have waited for too long. `onDecided` follows each decision, either way. */
export function watchWaitForSeats(pool: Pool, usualPatienceMs: number, onDecided: () => void): void {
  const firstInLine = pool.waiters[0];
  if (!firstInLine) {
    forgetWaitForSeats(pool);
    return;
  }
  if (pool.seatTimer || pool.isOutgrown || pool.freeSeats === 0) return;
  const isCrowded = pool.busy >= availableParallelism();
  const patienceMs = usualPatienceMs * (isCrowded ? PATIENCE_FACTOR_WHEN_CROWDED : 1);
  const { confirmed } = pool;
  pool.seatTimer = setTimeout(() => {
    pool.seatTimer = undefined;
    // Calls that have come since may only be passing through the queue.
    const oldest = pool.waiters[0];
    const isSlow = oldest === firstInLine || performance.now() - (oldest?.since ?? 0) >= patienceMs;
    pool.isOutgrown = isSlow && wouldGainFromClone(pool.busy, pool.confirmed - confirmed);
    onDecided();
  }, patienceMs).unref();
}

export function forgetWaitForSeats(pool: Pool): void {
  clearTimeout(pool.seatTimer);
  pool.seatTimer = undefined;
  pool.isOutgrown = false;
}

/** `progress` is how many calls the clones in use have got to while one call waited for too long. */
function wouldGainFromClone(clonesInUse: number, progress: number): boolean {
  const freeCores = availableParallelism() - clonesInUse;
  // Another clone would only slow the rest, unless those get to nothing else at all.
  if (freeCores <= 0) return progress === 0;
  // Calls that are this light cost the platform as much as the clone, so the last core is better left to it.
  return freeCores > 1 || progress < PROGRESS_OF_LIGHT_CALLS;
}
