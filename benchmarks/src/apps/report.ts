import { atLeast, atMost, type Section, type Target } from "../report/section.ts";

const SLOW_START_MS = 1000;

/** Each time is a median over the rounds. */
export interface AppFigures {
  title: string;
  stage: string;
  processMs: number;
  gVisorMs: number;
  onDemandMs: number;
  /** Of a clone that began as a spare. */
  callMs: Record<"first" | "tenth" | "hundredth", number>;
  warmMs: number;
  /** A spare's first call, if the deploy is given no sample. */
  unsampledMs: number;
  processMb: number;
  cloneMb: number;
  deploySeconds: number;
}

function targetsOf({ title, processMs, onDemandMs, callMs }: AppFigures): Target[] {
  const restore = atLeast(`${title}: cold process / restore on demand`, processMs / onDemandMs, 3);
  return [
    ...(processMs >= SLOW_START_MS ? [restore] : []),
    atLeast(`${title}: cold process / spare`, processMs / callMs.first, 20),
    atMost(`${title}: first call / hundredth`, callMs.first / callMs.hundredth, 3),
  ];
}

export function appSections(figures: AppFigures[], clones: number): Section[] {
  const starts = figures.flatMap(({ title: app, processMs, gVisorMs, onDemandMs, callMs, warmMs }) =>
    Object.entries({
      "cold process": processMs,
      "cold gVisor": gVisorMs,
      "restore on demand": onDemandMs,
      spare: callMs.first,
      warm: warmMs,
    }).map(([variant, median]) => ({ app, variant, median })),
  );
  return [
    {
      id: "apps",
      title: "Applications: request to right reply, in ms",
      method:
        "A cold start is timed from starting the server to its first reply, with its files in the page cache. Each app is deployed with its request as the warm-up sample. Every reply must be the plain process's, byte for byte.",
      rows: starts,
      chart: { kind: "bars", label: "variant", values: ["median"], unit: "ms", facet: "app" },
      targets: figures.flatMap(targetsOf),
    },
    {
      id: "app-calls",
      title: "Applications: the calls of one spare, in ms",
      method: "Calls are 20 ms apart. The last column is from a deploy that is given no sample.",
      rows: figures.map(({ title: app, callMs, unsampledMs }) => ({
        app,
        "1st": callMs.first,
        "10th": callMs.tenth,
        "100th": callMs.hundredth,
        "1st, no sample": unsampledMs,
      })),
    },
    {
      id: "app-costs",
      title: "Applications: memory and deploy",
      method: `The PSS of one plain server after a request, and of each of ${clones} spares. The deploy is the first, and installs the packages.`,
      rows: figures.map(({ title: app, stage, processMb, cloneMb, deploySeconds }) => ({
        app,
        snapshot: stage,
        "process, MB": processMb,
        "clone, MB": cloneMb,
        "deploy, s": deploySeconds,
      })),
    },
  ];
}
