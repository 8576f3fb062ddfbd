import { BareHost } from "../contenders/bare-host.ts";
import { interleave, PARTS, type Results } from "../contenders/contender.ts";
import { deployWorkload, Factors, ON_DEMAND } from "../contenders/factors.ts";
import { onOpenWhisk, openWhiskClient } from "../contenders/openwhisk.ts";
import { Peers } from "../contenders/peers.ts";
import { FAASDOM, faasdom, LANGUAGES, titleOf } from "../faasdom.ts";
import { Installation } from "../installation.ts";
import { geometricMean, median } from "../measure.ts";
import type { Chart, Row, Section } from "../report/section.ts";
import { APPLICATIONS_CHART, measureApplications } from "../serverlessbench/bench.ts";
import { DENSITY_CHART, measureDensity } from "./density.ts";
import { pssAmongTen } from "./memory.ts";
import { besideThePaper, deviations } from "./paper-figures.ts";
import type { Suite } from "./suite.ts";

const MEMORY_MB = 512;
const SET_UP = `1 vCPU, ${MEMORY_MB} MB, a fresh clone restored for each call, and Kafka in the path.`;
const OURS = "post-JIT snapshot";
const MEAN = "geometric mean";
const FACTORS = ["cold boot", "OS snapshot", OURS];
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

function meanGain(rows: Row[]): number {
  const means = rows.filter(({ workload }) => workload === MEAN);
  return (
    Math.max(...means.map((row) => Number(row.median))) / Number(means.find(({ variant }) => variant === OURS)?.median)
  );
}

export const paper: Suite = async (stack, options) => {
  const { settings, rounds, clones, say } = options;
  const openWhisk = options.openwhisk === undefined ? undefined : openWhiskClient(options.openwhisk);
  const kafka = await stack.use(await Installation.create()).startServices(stack, "kafka");
  const [times, memory, creation] = [new Map<string, Results>(), [] as Row[], [] as Row[]];
  const inner = stack.use(new AsyncDisposableStack());
  const factors = await Factors.open(inner, kafka, MEMORY_MB);
  const [peers, bare] = [await Peers.open(inner, settings, say), await BareHost.open(inner, settings, say)];
  for (const workload of FAASDOM) {
    const title = titleOf(workload);
    say(`  ${title}`);
    const vms = await Promise.all([factors.coldBoot(workload, "booted, warm"), factors.osSnapshot(workload)]);
    const ours = await factors.postJit(workload);
    const others = [peers.contender("bubblewrap", workload), peers.contender("gVisor", workload)];
    if (openWhisk) others.unshift(onOpenWhisk(openWhisk, workload, MEMORY_MB));
    const results = await interleave([...others, ...vms, ours], rounds);
    times.set(title, results);
    const { deployed } = ours;
    const sizes = [
      results.medianOf("cold boot", "pssMb"),
      await pssAmongTen(await bare.loader(workload, deployed.size, "os"), deployed),
      await pssAmongTen(() => bare.restore(deployed), deployed),
    ];
    memory.push(...FACTORS.map((variant, index) => ({ workload: title, variant, PSS: sizes[index] as number })));
    const stages = deployed.stages.filter(({ name }) => !name.endsWith("(once)"));
    creation.push({ workload: title, ...Object.fromEntries(stages.map(({ name, ms }) => [name, ms])) });
  }
  say("  density");
  const fact = await deployWorkload(factors.platforms.on, faasdom("fact"), "fact", ON_DEMAND, MEMORY_MB);
  const { cloneMb, bootedMb, rows: densityRows } = await measureDensity(bare, fact, clones);
  const { vmm, accel } = factors.platforms.on.status;
  await inner.disposeAsync();
  const { rows: applications, targets } = await measureApplications(stack, options, kafka, MEMORY_MB);

  const [node, python] = [latencyRows(times, LANGUAGES.nodejs), latencyRows(times, LANGUAGES.python)];
  const snapshotSeconds = (language: string): number =>
    median(
      creation.filter(({ workload }) => String(workload).endsWith(language)).map((row) => Number(row.snapshot) / 1000),
    );
  const comparison = besideThePaper({
    ...{ times, memory, applications },
    consolidation: bootedMb / Number(cloneMb.get(clones)),
    snapshotSeconds: { "Node.js": snapshotSeconds(LANGUAGES.nodejs), Python: snapshotSeconds(LANGUAGES.python) },
    meanGain: { "Node.js": meanGain(node), Python: meanGain(python) },
  });
  const figure = (number: number, title: string, rows: Row[], chart: Chart): Section => ({
    ...{ rows, chart, method: SET_UP },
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
      rows: deviations(vmm, accel, openWhisk !== undefined).map((deviation) => ({ deviation })),
    },
    figure(6, "FaaSdom in Node.js, in ms", node, LATENCY_CHART),
    figure(7, "FaaSdom in Python, in ms", python, LATENCY_CHART),
    { ...figure(9, "ServerlessBench's applications, in ms", applications, APPLICATIONS_CHART), targets },
    figure(10, "PSS against the number of VMs, in MB", densityRows, DENSITY_CHART),
    figure(11, "factor analysis of time, in ms", factorRows, LATENCY_CHART),
    figure(12, "factor analysis of PSS, in MB", memory, { ...LATENCY_CHART, values: ["PSS"], unit: "MB" } as Chart),
    { id: "creation", title: "Making a post-JIT snapshot, by stage, in ms", method: SET_UP, rows: creation },
  ];
};
