import { Argument } from "@commander-js/extra-typings";
import { type AddCommand, currentSettings } from "../command.ts";
import { repeatable, wholeNumber } from "../flag-values.ts";

const SUITES = ["start", "serverlessbench", "kafka", "scheduler"] as const;

export const benchCommand: AddCommand = (program, output) =>
  program
    .command("bench")
    .description(
      "measure start-up, JIT and memory; two applications; or a call through Kafka; or simulate the scheduler",
    )
    .addArgument(new Argument("[suite]").choices(SUITES).default("start" as const))
    .option("--rounds <n>", "repeats of each measurement", wholeNumber(1, 1000), 3)
    .option(
      "--invokers <n>",
      "a cluster size to simulate; repeatable; default: 10 and 1000",
      repeatable(wholeNumber(1, 2000)),
    )
    .action(async (suite, { rounds, invokers = [10, 1000] }) => {
      const bench = await import("@fireworks/benchmarks");
      const print = <Report>(report: Report, format: (report: Report) => string): void =>
        output.result(report, format(report));
      if (suite === "kafka") print(await bench.benchKafka(rounds, output.say), bench.formatKafkaBench);
      else if (suite === "serverlessbench")
        print(await bench.benchApplications(rounds, output.say), bench.formatApplicationsBench);
      else if (suite === "scheduler") print(bench.runSimulations(invokers, output.say), bench.formatSimulations);
      else print(await bench.runBench(currentSettings(), { rounds }, output.say), bench.formatBench);
    });
