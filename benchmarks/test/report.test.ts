import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith } from "../../test/support/folder.ts";
import { faasdom } from "../src/faasdom.ts";
import { spread } from "../src/measure.ts";
import { atLeast, atMost } from "../src/report/section.ts";
import { formatReport } from "../src/report/text.ts";
import { writeReport } from "../src/report/write.ts";

const rows = [
  { variant: 'a <b>, "c"', start: 1234.5, run: 1 },
  { variant: "d", start: 2, run: 3.25671 },
];
const section = (id, chart) => ({ id, title: id, method: "", rows, chart });
const report = {
  host: "a host",
  date: "today",
  sections: [
    section("bars", { kind: "bars", label: "variant", values: ["start", "run"], unit: "ms" }),
    {
      ...section("lines", { kind: "lines", x: "run", y: "start", series: "variant" }),
      targets: [atLeast("gain", 24.99, 25), atMost("cost", 1, 1)],
    },
  ],
};

test("a report has its figures as JSON, CSV, charts and a page, and its text stays text", async () => {
  const folder = folderWith();
  await writeReport(folder, report);
  const read = (name) => readFileSync(join(folder, name), "utf8");
  expect(JSON.parse(read("report.json"))).toEqual(report);
  expect(read("bars.csv")).toBe('"variant","start","run"\n"a <b>, ""c""",1234.5,1\n"d",2,3.25671\n');
  expect(read("bars.svg")).toContain(">1,236<");
  expect(read("report.html")).toContain(read("lines.svg"));
  expect(read("report.html")).not.toContain("<b>");
  expect(formatReport(report)).toMatch(/gain .* missed\n.*cost .* met$/);
});

test("the median and the 99th percentile", () => {
  expect(spread([9, 1, 2, 4])).toEqual({ median: 3, p99: 9, runs: 4 });
  expect(spread(Array.from({ length: 200 }, (_, index) => index + 1)).p99).toBe(198);
});

test("a wrong answer fails its check", () => {
  faasdom("fact").check({ divisors: [1, 2, 3, 4, 6, 12] }, { n: 12 });
  expect(() => faasdom("fact").check({ divisors: [1, 2, 3, 6, 12] }, { n: 12 })).toThrow();
  expect(() => faasdom("matrix-mult").check({ columnSums: [2], rowSums: [3], total: 7 }, { n: 1 })).toThrow();
});
