/** The ratios that the text of the Fireworks paper (EuroSys 2022, section 5) gives, beside this run's. */
import type { Results } from "../contenders/contender.ts";
import type { Row } from "../report/section.ts";

export interface PaperRun {
  /** By workload title. */
  times: Map<string, Results>;
  memory: Row[];
  applications: Row[];
  /** The variant that Figures 6 and 7 are compared with. */
  baseline: string;
  /** How many more VMs fit as clones than booted. */
  consolidation: number;
  snapshotSeconds: Record<"Node.js" | "Python", number>;
  /** The baseline's geometric mean over Fireworks's. */
  meanGain: Record<"Node.js" | "Python", number>;
}

export const OURS = "post-JIT snapshot";

/** What a user of the sandbox would have without Fireworks. */
export const baselineOf = (vmm: string): string => (vmm === "gvisor" ? "gVisor, cold" : "cold boot");

export function besideThePaper(run: PaperRun): Row[] {
  const gain = (title: string, baseline: string, field?: "startUpMs" | "executionMs"): number =>
    run.times.get(title)?.ratio(baseline, OURS, field) ?? Number.NaN;
  const startUp = (title: string): number => gain(title, run.baseline, "startUpMs");
  const execution = (title: string): number => gain(title, run.baseline, "executionMs");
  const osGain = (title: string): number => run.times.get(title)?.ratio("cold boot", "OS snapshot") ?? Number.NaN;
  const cell = (rows: Row[], workload: string, variant: string, column: string): number =>
    Number(rows.find((row) => row.workload === workload && row.variant === variant)?.[column]);
  const chain = (name: string, column: string): number =>
    cell(run.applications, name, "booted", column) / cell(run.applications, name, "snapshots", column);
  const saving = (language: string, before: string, after: string): number =>
    Math.max(
      ...[...run.times.keys()]
        .filter((title) => title.endsWith(language))
        .map((title) => 100 * (1 - cell(run.memory, title, after, "PSS") / cell(run.memory, title, before, "PSS"))),
    );

  const claims: [figure: number, measure: string, paper: string, here: number][] = [
    [6, "fact: cold start-up, times shorter", "up to 133", startUp("fact, Node.js")],
    [6, "fact: cold execution, times shorter", "up to 1.38", execution("fact, Node.js")],
    [6, "diskio: cold start-up, times shorter", "up to 68", startUp("diskio, Node.js")],
    [6, "netlatency: cold start-up, times shorter", "up to 25", startUp("netlatency, Node.js")],
    [6, "geometric mean, times shorter", "up to 8.6", run.meanGain["Node.js"]],
    [6, "making a snapshot, seconds", "0.36 to 0.47", run.snapshotSeconds["Node.js"]],
    [7, "fact: cold start-up, times shorter", "59.8", startUp("fact, Python")],
    [7, "fact: cold execution, times shorter", "20", execution("fact, Python")],
    [7, "matrix-mult: cold start-up, times shorter", "up to 74.2", startUp("matrix-mult, Python")],
    [7, "matrix-mult: cold execution, times shorter", "up to 80", execution("matrix-mult, Python")],
    [7, "geometric mean, times shorter", "up to 19", run.meanGain.Python],
    [7, "making a snapshot, seconds", "0.38 to 0.44", run.snapshotSeconds.Python],
    [9, "Alexa skills: start-up, times shorter", "12.5", chain("Alexa skills", "start-up")],
    [9, "Alexa skills: execution, times shorter", "2.4", chain("Alexa skills", "execution")],
    [9, "data analysis: start-up, times shorter", "25.6 and 27", chain("data analysis", "start-up")],
    [9, "data analysis: execution, times shorter", "11.8 and 4.9", chain("data analysis", "execution")],
    [10, "VMs on a host, times as many", "1.68 (565 against 337)", run.consolidation],
    [11, "OS snapshot, fact in Node.js, times shorter", "2.3", osGain("fact, Node.js")],
    [
      11,
      "OS snapshot, netlatency, times shorter",
      "up to 6.1",
      Math.max(osGain("netlatency, Node.js"), osGain("netlatency, Python")),
    ],
    [12, "OS snapshot, % less memory", "up to 73", saving("", "cold boot", "OS snapshot")],
    [12, "post-JIT in Node.js, % less again", "up to 74", saving("Node.js", "OS snapshot", OURS)],
    [12, "post-JIT in Python, % less again", "little", saving("Python", "OS snapshot", OURS)],
  ];
  return claims.map(([figure, measure, paper, here]) => ({ figure: String(figure), measure, paper, here }));
}

export function deviations(vmm: string, accel: string, hasOpenWhisk: boolean): string[] {
  return [
    ...(accel === "emulated" ? ["Guests are emulated, while gVisor and the container run at native speed."] : []),
    ...(vmm === "qemu" ? ["The VMM is QEMU, not Firecracker."] : []),
    ...(vmm === "gvisor" ? ["Guests run on gVisor, not in microVMs, so clones share only mapped files."] : []),
    hasOpenWhisk
      ? "OpenWhisk runs on its own hardware, and is not in Figure 9, whose devices and database it cannot reach."
      : "A bubblewrap container stands in for OpenWhisk, without its controller and queue. --openwhisk adds a real one.",
    vmm === "gvisor"
      ? "Figures 6 and 7 are against a cold gVisor with no platform, and the others against the platform without snapshots. The paper's are against its slowest baseline."
      : "The ratios beside the paper's are against the same VMM without snapshots. The paper's are against its slowest baseline.",
    "gVisor and the container are timed over a pipe, with no platform, and gVisor runs without Docker.",
    "The runtimes are Node.js 24 and Python 3.13, not 12 and 3.8. The workloads are written from their descriptions.",
    "Kafka's topics are long-lived, one for each invoker. The paper makes one for each call.",
    "A warm baseline has served one call. The paper's has been installed and paused.",
    "Only diskio has the 2 GB drive. Python is compiled only where the result is exactly the interpreter's.",
    "Figure 9 times one smart-home request, and the insertion and the analysis together.",
    "Figure 10 stops at --clones, and extrapolates the booted VMs, instead of running until the host swaps.",
    "In Figure 12 the VMs serve a smaller input, and a booted VM is measured alone.",
  ];
}
