import { median, quiet, spread } from "../measure.ts";
import type { Row } from "../report/section.ts";

/** One call, from request to reply. */
export interface Sample {
  totalMs: number;
  startUpMs: number;
  /** By the function's own clock. */
  executionMs: number;
  pssMb?: number;
}

/** One way to run a workload. A turn makes a call or a few, checks the answers, and names each sample's variant. */
export interface Contender {
  turn(): Promise<[variant: string, sample: Sample][]>;
  /** How many turns it takes in each round. The default, one, suits a slow contender. */
  turns?: number;
}

export const PARTS = ["start-up", "execution", "other"];

/** The samples of each variant. */
export class Results extends Map<string, Sample[]> {
  medianOf(variant: string, field: keyof Sample = "totalMs"): number {
    return median((this.get(variant) ?? []).map((sample) => sample[field] ?? Number.NaN));
  }

  ratio(variant: string, other: string, field?: keyof Sample): number {
    return this.medianOf(variant, field) / this.medianOf(other, field);
  }

  /** Each part is a median of its own. */
  rows(variants = [...this.keys()]): Row[] {
    return variants.map((variant) => {
      const samples = this.get(variant) ?? [];
      const others = samples.map(({ totalMs, startUpMs, executionMs }) => totalMs - startUpMs - executionMs);
      return {
        variant,
        "start-up": this.medianOf(variant, "startUpMs"),
        execution: this.medianOf(variant, "executionMs"),
        other: Math.max(0, median(others)),
        ...spread(samples.map(({ totalMs }) => totalMs)),
      };
    });
  }
}

/** The contenders take turns, so that a change in the host's load falls on all of them. */
export async function interleave(contenders: Contender[], rounds: number): Promise<Results> {
  const results = new Results();
  const mostTurns = Math.max(...contenders.map(({ turns = 1 }) => turns));
  for (let step = 0; step < rounds * mostTurns; step++) {
    for (const contender of contenders.filter(({ turns = 1 }) => step % mostTurns < turns)) {
      await quiet();
      for (const [variant, sample] of await contender.turn()) {
        results.set(variant, [...(results.get(variant) ?? []), sample]);
      }
    }
  }
  return results;
}
