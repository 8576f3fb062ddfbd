/** Calls this close together are one burst: no spare could be replaced between them. */
const BURST_MS = 1000;
const HALF_LIFE_MS = 30_000;
const MOST_SPARES = 16;

/** How many spares a function's recent calls ask for. Times are `performance.now()`. */
export class SpareForecast {
  readonly #recentStarts: number[] = [];
  #peak = 0;
  #peakAt = 0;
  #activeUntil = 0;

  /** The function counts as in use for `idleMs` more. */
  noteUse(now: number, idleMs: number): void {
    this.#activeUntil = now + idleMs;
  }

  /** A call has taken a clone that had served nobody. */
  noteStart(now: number): void {
    const starts = this.#recentStarts;
    starts.push(now);
    while (starts.length > MOST_SPARES || now - (starts[0] ?? now) > BURST_MS) starts.shift();
    this.#peak = Math.max(this.#level(now), starts.length);
    this.#peakAt = now;
  }

  /** `reusable` clones, warm or soon to be, would serve that much of another burst. */
  spares(now: number, reusable: number): number {
    return now < this.#activeUntil ? Math.max(1, Math.round(this.#level(now)) - reusable) : 0;
  }

  #level(now: number): number {
    return this.#peak * 0.5 ** ((now - this.#peakAt) / HALF_LIFE_MS);
  }
}
