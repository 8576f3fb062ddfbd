/** Arranges a run's measurements as the figures of the Fireworks paper. */
import { PARTS, type Results } from "../contenders/contender.ts";
import { LANGUAGES } from "../faasdom.ts";
import { geometricMean, median } from "../measure.ts";
import type { Chart, Row, Section, Target } from "../report/section.ts";
import { APPLICATIONS_CHART } from "../serverlessbench/bench.ts";
import { DENSITY_CHART, type Density } from "./density.ts";
import { baselineOf, besideThePaper, deviations, OURS } from "./paper-figures.ts";

export interface PaperMeasurements {
  /** By workload title. */
  times: Map<string, Results>;
  memory: Row[];
  /** The stages of each workload's deploy. */
  creation: Row[];
  density: Density;
  applications: Row[];
  targets: Target[];
  vmm: string;
  accel: string;
  hasOpenWhisk: boolean;
}

export const MEMORY_MB = 512;
const SET_UP = `1 vCPU, ${MEMORY_MB} MB, a fresh clone restored for each call, and Kafka in the path.`;
const MEAN = "geometric mean";
export const FACTORS = ["cold boot", "OS snapshot", OURS];
const LATENCY_CHART: Chart = { kind: "bars", label: "variant", values: PARTS, unit: "ms", facet: "workload" };

/** The language's workloads, and then their geometric mean, whose parts keep their mean shares. */
function latencyRows(times: Map<string, Results>, language: string): Row[] {
  const rows: Row[] = [...times]
    .filter(([title]) => title.endsWith(language))
    .flatMap(([workload, results]) => results.rows().map((row): Row => ({ workload, ...row })))
    .filter(({ variant }) => variant !== "OS snapshot");
  const means = [...Map.groupBy(rows, ({ variant }) => String(variant))].map(([variant, own]) => {
    const mean = geometricMean(own.map((row) => Number(row.median)));
    const partOf = (part: string): number =>
      own.reduce((ms, row) => ms + (mean * Number(row[part])) / Number(row.median) / own.length, 0);
    return { workload: MEAN, variant, ...Object.fromEntries(PARTS.map((part) => [part, partOf(part)])), median: mean };
  });
  return [...rows, ...means];
}

function meanGain(rows: Row[], baseline: string): number {
  const meanOf = (name: string): number =>
    Number(rows.find(({ workload, variant }) => workload === MEAN && variant === name)?.median);
  return meanOf(baseline) / meanOf(OURS);
}

export function paperSections(measured: PaperMeasurements): Section[] {
  const { times, memory, creation, density, applications, targets, vmm, accel, hasOpenWhisk } = measured;
  const node = latencyRows(times, LANGUAGES.nodejs);
  const python = latencyRows(times, LANGUAGES.python);
  const snapshotSeconds = (language: string): number =>
    median(
      creation.filter(({ workload }) => String(workload).endsWith(language)).map((row) => Number(row.snapshot) / 1000),
    );
  const baseline = baselineOf(vmm);
  const comparison = besideThePaper({
    baseline,
    times,
    memory,
    applications,
    consolidation: density.bootedMb / Number([...density.cloneMb.values()].at(-1)),
    snapshotSeconds: { "Node.js": snapshotSeconds(LANGUAGES.nodejs), Python: snapshotSeconds(LANGUAGES.python) },
    meanGain: { "Node.js": meanGain(node, baseline), Python: meanGain(python, baseline) },
  });
  const figure = (number: number, title: string, rows: Row[], chart: Chart): Section => ({
    rows,
    chart,
    method: SET_UP,
    id: `figure-${number}`,
    title: `Figure ${number}: ${title}`,
  });
  const factorRows = [...times].flatMap(([workload, results]) =>
    results.rows(FACTORS).map((row) => ({ workload, ...row })),
  );
  return [
    { id: "paper", title: "Beside the paper's text", method: SET_UP, rows: comparison },
    {
      id: "deviations",
      title: "Deviations from the paper",
      method: "Where this run's set-up differs.",
      rows: deviations(vmm, accel, hasOpenWhisk).map((deviation) => ({ deviation })),
    },
    figure(6, "FaaSdom in Node.js, in ms", node, LATENCY_CHART),
    figure(7, "FaaSdom in Python, in ms", python, LATENCY_CHART),
    { ...figure(9, "ServerlessBench's applications, in ms", applications, APPLICATIONS_CHART), targets },
    figure(10, "PSS against the number of VMs, in MB", density.rows, DENSITY_CHART),
    figure(11, "factor analysis of time, in ms", factorRows, LATENCY_CHART),
    figure(12, "factor analysis of PSS, in MB", memory, { ...LATENCY_CHART, values: ["PSS"], unit: "MB" } as Chart),
    { id: "creation", title: "Making a post-JIT snapshot, by stage, in ms", method: SET_UP, rows: creation },
  ];
}
