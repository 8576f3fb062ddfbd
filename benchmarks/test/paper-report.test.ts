import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith } from "../../test/support/folder.ts";
import { Results } from "../src/contenders/contender.ts";
import { FAASDOM, titleOf } from "../src/faasdom.ts";
import { writeReport } from "../src/report/write.ts";
import { paperSections } from "../src/suites/paper-report.ts";

const titles = FAASDOM.map(titleOf);
const call = (startUpMs, executionMs) => [{ startUpMs, executionMs, totalMs: startUpMs + executionMs }];
/** A booted VM is 1, 2, 4 and 8 times as slow on a language's four workloads. */
const timesOf = (index, slower = 2 ** (index % 4)) =>
  new Results([
    ["gVisor, cold", call(30, 10)],
    ["cold boot", call(900 * slower, 100 * slower)],
    ["OS snapshot", call(400, 100)],
    ["post-JIT snapshot", call(9, 1)],
  ]);
const application = (workload, variant, ms) => ({ workload, variant, "start-up": ms, execution: ms / 2 + 5, other: 1 });

const measured = {
  times: new Map(titles.map((title, index) => [title, timesOf(index)])),
  memory: titles.flatMap((workload) =>
    Object.entries({ "cold boot": 200, "OS snapshot": 100, "post-JIT snapshot": 25 }).map(([variant, PSS]) => ({
      workload,
      variant,
      PSS,
    })),
  ),
  creation: titles.map((workload) => ({ workload, snapshot: workload.endsWith("Python") ? 500 : 250 })),
  density: {
    bootedMb: 200,
    cloneMb: new Map([
      [1, 80],
      [20, 25],
    ]),
    rows: [{ variant: "clones", VMs: 20, each: 25, "total MB": 500 }],
  },
  applications: ["Alexa skills", "data analysis"].flatMap((name) => [
    application(name, "snapshots", 10),
    application(name, "booted", 310),
  ]),
  targets: [],
  vmm: "qemu",
  accel: "emulated",
  hasOpenWhisk: false,
};
const sections = paperSections(measured);

test("each of the paper's numbers gets this run's beside it", () => {
  const { rows } = sections.find(({ id }) => id === "paper");
  const here = (figure) => rows.filter((row) => row.figure === figure).map((row) => Number(row.here.toFixed(2)));
  const meanGain = Number((100 * Math.sqrt(8)).toFixed(2));
  expect(here("6")).toEqual([100, 100, 400, 800, meanGain, 0.25]);
  expect(here("7")).toEqual([100, 100, 200, 200, meanGain, 0.5]);
  expect(here("9")).toEqual([31, 16, 31, 16]);
  expect(here("10")).toEqual([8]);
  expect(here("11")).toEqual([2, 16]);
  expect(here("12")).toEqual([50, 75, 75]);
});

test("each figure gets a chart and a CSV, with no value missing", async () => {
  const folder = folderWith();
  await writeReport(folder, { host: "", date: "", sections });
  const files = [6, 7, 9, 10, 11, 12].flatMap((figure) => [`figure-${figure}.csv`, `figure-${figure}.svg`]);
  expect(readdirSync(folder)).toEqual(expect.arrayContaining(files));
  for (const file of files) expect(readFileSync(join(folder, file), "utf8"), file).not.toMatch(/NaN|undefined/);
});

test("on gVisor the baseline is a cold gVisor with no platform, though a boot through the platform is slower", () => {
  const [{ rows }] = paperSections({ ...measured, vmm: "gvisor", accel: "native" });
  const here = rows.filter(({ figure }) => figure === "6").map((row) => Number(row.here.toFixed(2)));
  expect(here).toEqual([3.33, 10, 3.33, 3.33, 4, 0.25]);
});
