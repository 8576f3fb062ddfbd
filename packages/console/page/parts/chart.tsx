import type { VNode } from "preact";
import type { Statistics } from "../api.ts";
import { count, dateAndTime, duration } from "../format.ts";

type Step = Statistics["steps"][number];

/** In the drawing's own units, in which each step is 1 wide. */
const HEIGHT = 100;
const BAR_WIDTH = 0.8;

interface PlotProps {
  steps: Step[];
  /** The second is drawn in front of the first, and is never the higher. */
  series: { name: string; className: string; of(step: Step): number }[];
  format(value: number): string;
}

function Plot({ steps, series, format }: PlotProps): VNode {
  const top = Math.max(...series.flatMap(({ of }) => steps.map(of)));
  const describe = (step: Step): string =>
    `${dateAndTime(step.from)}: ${series.map(({ name, of }) => `${name} ${format(of(step))}`).join(", ")}`;
  // One failure among thousands of calls must still be seen.
  const heightOf = (value: number): number => (value > 0 ? Math.max(3, (HEIGHT * value) / top) : 0);
  return (
    <figure>
      <figcaption>
        {series.map(({ name, className }) => (
          <span key={name}>
            <i class={className} /> {name}
          </span>
        ))}
        <span class="top">up to {format(top)}</span>
      </figcaption>
      <svg viewBox={`0 0 ${steps.length} ${HEIGHT}`} preserveAspectRatio="none" role="img">
        <title>{series.map(({ name }) => name).join(" and ")} over time</title>
        {steps.map((step, index) => (
          <g key={step.from}>
            <title>{describe(step)}</title>
            {series.map(({ name, className, of }) => {
              const height = heightOf(of(step));
              return (
                <rect key={name} class={className} x={index} y={HEIGHT - height} width={BAR_WIDTH} height={height} />
              );
            })}
          </g>
        ))}
      </svg>
    </figure>
  );
}

const CALLS: PlotProps["series"] = [
  { name: "calls", className: "calls", of: ({ calls }) => calls },
  { name: "errors", className: "errors", of: ({ failures }) => failures },
];
const LATENCY: PlotProps["series"] = [
  { name: "longest call", className: "longest", of: ({ longestMs }) => longestMs },
  { name: "mean latency", className: "mean", of: ({ meanMs }) => meanMs },
];

export function Chart({ steps }: { steps: Step[] }): VNode {
  const sum = (of: (step: Step) => number): number => steps.reduce((total, step) => total + of(step), 0);
  const calls = sum((step) => step.calls);
  if (calls === 0) return <p class="faint">No calls in this time.</p>;
  const meanMs = sum((step) => step.meanMs * step.calls) / calls;
  return (
    <>
      <p>
        Calls: {count(calls)}. Errors: {count(sum((step) => step.failures))}. Mean latency: {duration(meanMs)}.
      </p>
      <Plot steps={steps} series={CALLS} format={count} />
      <Plot steps={steps} series={LATENCY} format={duration} />
      <div class="heading faint">
        <span>{dateAndTime(steps[0]?.from ?? 0)}</span>
        <span>now</span>
      </div>
    </>
  );
}
