import type { Pool } from "./pool.ts";

/**
 * Counts the memory that a host's clones may take. A clone counts at its guest's size plus the sandbox's overhead,
 * whatever it shares with others, from before it starts until it has stopped.
 */
export class MemoryBudget {
  readonly totalMb: number;
  /** What a clone takes beyond its guest's memory. */
  readonly overheadMb: number;
  #usedMb = 0;
  /** The part of `usedMb` that stopping clones are about to give back. */
  #freeingMb = 0;

  constructor(totalMb: number, overheadMb: number) {
    this.totalMb = totalMb;
    this.overheadMb = overheadMb;
  }

  get usedMb(): number {
    return this.#usedMb;
  }

  get freeingMb(): number {
    return this.#freeingMb;
  }

  costOf(pool: Pick<Pool, "memoryMb">): number {
    return pool.memoryMb + this.overheadMb;
  }

  fitsNow(neededMb: number): boolean {
    return this.#usedMb + neededMb <= this.totalMb;
  }

  /** Whether it will fit once the clones that are stopping have gone. */
  willFit(neededMb: number): boolean {
    return this.fitsNow(neededMb - this.#freeingMb);
  }

  /** It does not refuse: the caller has checked, or has a reason to pass the budget. */
  take(megabytes: number): void {
    this.#usedMb += megabytes;
  }

  giveBack(megabytes: number): void {
    this.#usedMb -= megabytes;
  }

  /** Counts the memory as on its way back until `stopped` resolves, and then gives it back. */
  async giveBackAfter(megabytes: number, stopped: Promise<void>): Promise<void> {
    this.#freeingMb += megabytes;
    await stopped;
    this.#freeingMb -= megabytes;
    this.giveBack(megabytes);
  }
}
