import type { PlacementRequest } from "@fireworks/placement";
import { randomLogNormal } from "d3-random";

const HOT_FUNCTIONS = 5;
const FUNCTIONS_PER_INVOKER = 40;
const MEMORY_CHOICES_MB = [256, 256, 256, 512, 512, 1024];
/** Half of all functions then run for under 0.7 s, and one in ten for over 2.5 s. */
const RUN_MS = { median: 700, sigma: 1, max: 10_000 };

export interface SimulatedFunction extends PlacementRequest {
  meanRunMs: number;
}

/**
 * Functions as skewed as the Azure trace's: five get half of the calls, and the rest share the other half by
 * Zipf's law.
 */
export class FunctionMix {
  readonly functions: SimulatedFunction[];
  /** The memory that a call holds, times how long it holds it, on average. */
  readonly meanMbMs: number;
  readonly #cumulative: number[] = [];

  constructor(invokers: number, random: () => number) {
    const runMs = randomLogNormal.source(random)(Math.log(RUN_MS.median), RUN_MS.sigma);
    this.functions = Array.from({ length: invokers * FUNCTIONS_PER_INVOKER }, (_, rank) => ({
      versionId: `v${rank}`,
      key: `guest/function-${rank}`,
      memoryMb: MEMORY_CHOICES_MB[Math.floor(random() * MEMORY_CHOICES_MB.length)] as number,
      meanRunMs: Math.min(runMs(), RUN_MS.max),
    }));
    const tail = this.functions.reduce((sum, _, rank) => sum + (rank < HOT_FUNCTIONS ? 0 : 1 / (rank + 1)), 0);
    let total = 0;
    let meanMbMs = 0;
    for (const [rank, { memoryMb, meanRunMs }] of this.functions.entries()) {
      const share = 0.5 * (rank < HOT_FUNCTIONS ? 1 / HOT_FUNCTIONS : 1 / (rank + 1) / tail);
      total += share;
      meanMbMs += share * memoryMb * meanRunMs;
      this.#cumulative.push(total);
    }
    this.meanMbMs = meanMbMs;
  }

  /** `draw` is uniform in [0, 1). */
  pick(draw: number): SimulatedFunction {
    let low = 0;
    let high = this.functions.length - 1;
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.#cumulative[middle] as number) > draw) high = middle;
      else low = middle + 1;
    }
    return this.functions[low] as SimulatedFunction;
  }
}
