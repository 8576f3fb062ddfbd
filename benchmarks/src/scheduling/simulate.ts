import { HEARTBEAT_MS, type PolicyName } from "@fireworks/core";
import { Placement } from "@fireworks/placement";
import { randomExponential, randomLcg } from "d3-random";
import TinyQueue from "tinyqueue";
import { FunctionMix } from "./function-mix.ts";
import { BUDGET_MB, ModelInvoker, type StartModel, type World } from "./model-invoker.ts";

/** One way, between a controller and an invoker. */
const BUS_MS = 1;
const WINDOW_MS = 10_000;

export interface Scenario {
  policy: PolicyName;
  invokers: number;
  model: StartModel;
  seed: number;
  durationMs: number;
  /** Calls that arrive before this are not counted in the delays and the cold starts. */
  warmUpMs: number;
  /** The rate of calls at a time, as a share of the rate that would keep all memory busy. */
  load(ms: number): number;
}

export interface Measures {
  /** The most calls finished per second in any window. */
  peakThroughput: number;
  coldShare: number;
  /**
   * From a call's arrival to the start of its function. A call still waiting at the end counts with its wait so
   * far.
   */
  delayMs: { mean: number; p99: number };
}

/** Drives the controller's own `Placement` with modelled invokers, in simulated time. */
export function simulate({ policy, invokers: count, model, seed, durationMs, warmUpMs, load }: Scenario): Measures {
  // The policy draws from its own stream, so that every policy meets the same calls.
  const random = randomLcg(seed);
  const placement = new Placement(policy, randomLcg(seed + 1));
  const exponential = randomExponential.source(random)(1);
  const mix = new FunctionMix(count, random);
  const fullRate = (count * BUDGET_MB) / mix.meanMbMs;
  const events = new TinyQueue<{ at: number; order: number; action(): void }>(
    [],
    (a, b) => a.at - b.at || a.order - b.order,
  );
  const delays: number[] = [];
  /** How many calls finished in each window. */
  const finishedIn: number[] = [];
  /** The calls that are counted, until they start. */
  const waiting = new Set<{ arrivedAt: number }>();
  let scheduled = 0;
  let colds = 0;

  const world = {
    now: 0,
    after: (ms, action): void => events.push({ at: world.now + ms, order: scheduled++, action }),
    started(call, isCold): void {
      if (!waiting.has(call)) return;
      waiting.delete(call);
      delays.push(world.now - call.arrivedAt);
      colds += Number(isCold);
    },
    finished(report): void {
      const window = Math.floor(world.now / WINDOW_MS);
      finishedIn[window] = (finishedIn[window] ?? 0) + 1;
      world.after(BUS_MS, () => placement.update(report, world.now));
    },
  } satisfies World;

  const hosts = new Map<string, { invoker: ModelInvoker; sent: number }>();
  for (let index = 0; index < count; index++) {
    const invoker = new ModelInvoker(`invoker-${index}`, world, model);
    hosts.set(invoker.id, { invoker, sent: 0 });
    placement.update(invoker.report(), 0);
    const beat = (): void => {
      const report = invoker.report();
      world.after(BUS_MS, () => placement.update(report, world.now));
      world.after(HEARTBEAT_MS, beat);
    };
    world.after((index / count) * HEARTBEAT_MS, beat);
  }

  const arrive = (): void => {
    const fn = mix.pick(random());
    const call = { fn, arrivedAt: world.now, runMs: fn.meanRunMs * (0.5 + random()) };
    if (world.now >= warmUpMs) waiting.add(call);
    const ticket = placement.place(fn, world.now);
    const host = ticket && hosts.get(ticket.invokerId);
    if (!host) throw new Error("The policy chose no invoker.");
    ticket.sent(host.sent++);
    world.after(BUS_MS, () => host.invoker.receive(call));
    world.after(exponential() / (fullRate * load(world.now)), arrive);
  };
  arrive();
  for (let event = events.pop(); event && event.at < durationMs; event = events.pop()) {
    world.now = event.at;
    event.action();
  }

  const sorted = Float64Array.from([...delays, ...[...waiting].map(({ arrivedAt }) => durationMs - arrivedAt)]).sort();
  return {
    peakThroughput: Math.max(...Object.values(finishedIn)) / (WINDOW_MS / 1000),
    coldShare: colds / delays.length,
    delayMs: {
      mean: sorted.reduce((sum, ms) => sum + ms, 0) / sorted.length,
      p99: sorted[Math.floor(0.99 * sorted.length)] ?? Number.NaN,
    },
  };
}
