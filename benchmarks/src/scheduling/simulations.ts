import { PolicyName } from "@fireworks/core";
import { formatTable } from "../format-bench.ts";
import type { StartModel } from "./model-invoker.ts";
import { type Measures, simulate } from "./simulate.ts";

const SEED = 1;
/** A restore as `fw bench` measures it when emulated, on a host with 2 cores. */
const MODEL: StartModel = { startMs: 300, evictMs: 30, parallelStarts: 4 };
const RAMP = { durationMs: 60_000, from: 0.1, to: 1.3 };
const STEADY = { durationMs: 40_000, warmUpMs: 20_000, load: 0.5 };
const BASELINE = "sticky-random";

export interface Simulation extends Measures {
  invokers: number;
  policy: PolicyName;
}

/** Throughput comes from a load that rises past what the cluster can hold; the rest from a steady load. */
export function runSimulations(sizes: number[], say: (line: string) => void): Simulation[] {
  return sizes.flatMap((invokers) =>
    PolicyName.options.map((policy) => {
      say(`Simulating ${policy} on ${invokers} invokers`);
      const common = { policy, invokers, model: MODEL, seed: SEED };
      const rising = (ms: number): number => RAMP.from + ((RAMP.to - RAMP.from) * ms) / RAMP.durationMs;
      const { peakThroughput } = simulate({
        ...common,
        durationMs: RAMP.durationMs,
        warmUpMs: RAMP.durationMs,
        load: rising,
      });
      return { invokers, policy, ...simulate({ ...common, ...STEADY, load: () => STEADY.load }), peakThroughput };
    }),
  );
}

export function formatSimulations(simulations: Simulation[]): string {
  const rows = simulations.map(({ invokers, policy, peakThroughput, coldShare, delayMs }) => {
    const baseline = simulations.find((other) => other.invokers === invokers && other.policy === BASELINE);
    const ratio = peakThroughput / (baseline?.peakThroughput ?? Number.NaN);
    return [
      invokers,
      policy,
      peakThroughput.toFixed(0),
      ratio.toFixed(2),
      `${(100 * coldShare).toFixed(1)}%`,
      delayMs.mean.toFixed(0),
      delayMs.p99.toFixed(0),
    ];
  });
  const header = ["invokers", "policy", "peak calls/s", "x baseline", "cold starts", "mean delay ms", "p99 delay ms"];
  return `Simulated, not measured.\n${formatTable([header, ...rows.map((cells) => cells.map(String))])}`;
}
