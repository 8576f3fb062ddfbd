import { join } from "node:path";
import { Argument, Option } from "@commander-js/extra-typings";
import type { SuiteName } from "@fireworks/benchmarks";
import { type AddCommand, currentSettings } from "@fireworks/cli/command.ts";
import { repeatable, wholeNumber } from "@fireworks/cli/flag-values.ts";
import { FwError } from "@fireworks/core";
import { prepareToRunClones } from "../prepare-host.ts";

const USUAL: SuiteName[] = ["apps", "start", "faasdom", "density", "bursts", "disk", "control"];
const OTHERS: SuiteName[] = [
  "paper",
  "serverlessbench",
  "kafka",
  "scheduler",
  "soak",
  "soak-services",
  "stalls",
  "particle",
  "packages",
  "builds",
  "web",
  "python",
];
const APP_NAMES = ["api", "page", "resize", "lambda", "fastapi", "django", "model"];

export const benchCommand: AddCommand = (program, output) =>
  program
    .command("bench")
    .description("measure this host, and write a report with charts")
    .addArgument(new Argument("[suites...]", `default: ${USUAL.join(" ")}`).choices([...USUAL, ...OTHERS]))
    .option("--out <folder>", "where the report goes", "fw-bench")
    .option("--rounds <n>", "repeats of each measurement", wholeNumber(1, 1000), 3)
    .option("--clones <n>", "the most clones at once", wholeNumber(1, 2000), 200)
    .addOption(new Option("--apps <names...>", "for apps: only these").choices(APP_NAMES))
    .option("--openwhisk <url>", "for paper: an OpenWhisk to compare with, as https://UUID:SECRET@HOST")
    .option(
      "--invokers <n>",
      "for scheduler: a cluster size; repeatable; default: 10 and 1000",
      repeatable(wholeNumber(1, 2000)),
    )
    .action(async (suites, { out, invokers = [10, 1000], ...flags }) => {
      if (suites.join() !== "scheduler") await prepareToRunClones(currentSettings(), output);
      const { runBench, formatReport } = await import("@fireworks/benchmarks");
      const options = { ...flags, invokers, settings: currentSettings(), say: output.say };
      const report = await runBench(suites.length > 0 ? suites : USUAL, out, options).catch((error) => {
        output.fail(FwError.from(error));
        // A suite that was interrupted has lost all that it held, and would otherwise go on failing.
        process.exit();
      });
      output.result(report, `${formatReport(report)}\n\nCharts: ${join(out, "report.html")}`);
    });
