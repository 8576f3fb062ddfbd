import { type AddCommand, currentSettings } from "../command.ts";
import { wholeNumber } from "../flag-values.ts";

export const benchCommand: AddCommand = (program, output) =>
  program
    .command("bench")
    .description("measure start-up, JIT and memory on this host, against booted VMs")
    .option("--rounds <n>", "repeats of each measurement", wholeNumber(1, 1000), 3)
    .action(async ({ rounds }) => {
      const { formatBench, runBench } = await import("@fireworks/benchmarks");
      const report = await runBench(currentSettings(), { rounds }, output.say);
      output.result(report, formatBench(report));
    });
