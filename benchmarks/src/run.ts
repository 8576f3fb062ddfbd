import { availableParallelism, cpus } from "node:os";
import { FwError } from "@fireworks/core";
import { setUpHost } from "@fireworks/deploy";
import { apps } from "./apps/bench.ts";
import { packageSurvey } from "./package-survey/survey.ts";
import type { Report } from "./report/section.ts";
import { writeReport } from "./report/write.ts";
import { scheduler } from "./scheduling/simulations.ts";
import { serverlessbench } from "./serverlessbench/bench.ts";
import { soak, soakOnServices } from "./soak/soak.ts";
import { builds } from "./suites/builds.ts";
import { bursts } from "./suites/bursts.ts";
import { control } from "./suites/control.ts";
import { density } from "./suites/density.ts";
import { disk } from "./suites/disk.ts";
import { factorAnalysis } from "./suites/factor-analysis.ts";
import { jobNetwork } from "./suites/job-network.ts";
import { kafka } from "./suites/kafka.ts";
import { paper } from "./suites/paper.ts";
import { python } from "./suites/python.ts";
import { stalls } from "./suites/stalls.ts";
import { start } from "./suites/start.ts";
import type { BenchOptions } from "./suites/suite.ts";
import { web } from "./suites/web.ts";

const SUITES = {
  apps,
  start,
  faasdom: factorAnalysis,
  density,
  bursts,
  disk,
  control,
  builds,
  web,
  python,
  paper,
  serverlessbench,
  kafka,
  scheduler,
  soak,
  "soak-services": soakOnServices,
  stalls,
  particle: jobNetwork,
  packages: packageSurvey,
};
export type SuiteName = keyof typeof SUITES;
const NEED_NO_VM: SuiteName[] = ["scheduler"];

async function describeHost(names: SuiteName[], { settings, say }: BenchOptions): Promise<string> {
  const machine = `${availableParallelism()} cores of ${cpus()[0]?.model}`;
  if (names.every((name) => NEED_NO_VM.includes(name))) return machine;
  const { name, accel } = (await setUpHost(settings, say)).sandbox;
  if (name !== "process") return `${name} (${accel}) on ${machine}`;
  throw new FwError("BAD_SETTING", "The benchmark measures snapshots.", { remedy: "Unset FW_VMM." });
}

/** The installations run in the background, so they would outlive a command that a signal simply ended. */
function interruption(stack: AsyncDisposableStack): Promise<never> {
  const { promise, reject } = Promise.withResolvers<never>();
  const stop = (): void =>
    reject(new FwError("BAD_REQUEST", "Interrupted.", { remedy: "The report has the suites that finished." }));
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.on(signal, stop);
    stack.defer(() => {
      process.off(signal, stop);
    });
  }
  return promise;
}

/** Each suite has installations of its own. The report is written after each, so a late failure loses little. */
export async function runBench(names: SuiteName[], folder: string, options: BenchOptions): Promise<Report> {
  const report: Report = {
    host: await describeHost(names, options),
    date: new Date().toISOString().slice(0, 10),
    sections: [],
  };
  await writeReport(folder, report);
  for (const name of names) {
    options.say(`Measuring: ${name}`);
    await using stack = new AsyncDisposableStack();
    report.sections.push(...(await Promise.race([interruption(stack), SUITES[name](stack, options)])));
    await writeReport(folder, report);
  }
  return report;
}
