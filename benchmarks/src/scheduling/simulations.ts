import { PolicyName } from "@fireworks/core";
import type { Suite } from "../suites/suite.ts";
import type { StartModel } from "./model-invoker.ts";
import { type Measures, simulate } from "./simulate.ts";

const SEED = 1;
/** A restore as `fw bench` measures it when emulated, on a host with 2 cores. */
const MODEL: StartModel = { startMs: 300, evictMs: 30, parallelStarts: 4 };
const RAMP = { durationMs: 60_000, from: 0.1, to: 1.3 };
const STEADY = { durationMs: 40_000, warmUpMs: 20_000, load: 0.5 };
const BASELINE = "sticky-random";

interface Simulation extends Measures {
  invokers: number;
  policy: PolicyName;
}

/** Throughput comes from a load that rises past what the cluster can hold; the rest from a steady load. */
function runSimulations(sizes: number[], say: (line: string) => void): Simulation[] {
  return sizes.flatMap((invokers) =>
    PolicyName.options.map((policy) => {
      say(`  simulating ${policy} on ${invokers} invokers`);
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

export const scheduler: Suite = async (_stack, options) => {
  const simulations = runSimulations(options.invokers, options.say);
  const rows = simulations.map(({ invokers, policy, peakThroughput, coldShare, delayMs }) => {
    const baseline = simulations.find((other) => other.invokers === invokers && other.policy === BASELINE);
    return {
      invokers,
      policy,
      "peak calls/s": peakThroughput,
      "x baseline": peakThroughput / (baseline?.peakThroughput ?? Number.NaN),
      "% cold": 100 * coldShare,
      "mean delay, ms": delayMs.mean,
      "p99 delay, ms": delayMs.p99,
    };
  });
  const method = "The controller's own placement code, with modelled invokers.";
  return [{ id: "scheduler", title: "Placement: simulated, not measured", method, rows }];
};
