import { InvalidArgumentError, Option } from "@commander-js/extra-typings";
import { LIMITS } from "@fireworks/core";
import type { AddCommand } from "../command.ts";
import { allowRule, repeatable, wholeNumber } from "../flag-values.ts";

function chunkSeconds(text: string): number {
  if (Number(text) >= 0.1 && Number(text) <= 600) return Number(text);
  throw new InvalidArgumentError("Give a number of seconds from 0.1 to 600.");
}

function outputPath(text: string): string {
  if (/\.(?:mp4|mpd)$/i.test(text)) return text;
  throw new InvalidArgumentError("Name an .mp4 file, or an .mpd manifest for DASH.");
}

export const pipelineCommand: AddCommand = (program, output, connector) =>
  program
    .command("pipeline")
    .description("process video with many functions at once")
    .command("run")
    .description("run a pipespec; the same command resumes a run that was interrupted")
    .argument("<spec>")
    .requiredOption("--input <file>", "input_0, and so on; repeatable", repeatable(String))
    .requiredOption("--output <file>", "an .mp4 file, or an .mpd manifest for DASH", outputPath)
    .addOption(
      new Option("--schedule <schedule>", "finish soonest, or stay just ahead of playback")
        .choices(["shortest", "streaming"] as const)
        .default("shortest" as const),
    )
    .option("--workers <n>", "calls at once", wholeNumber(1, 1000), 16)
    .option("--chunk <seconds>", "of video for each worker", chunkSeconds, 1)
    .option("--memory <mb>", "of the built-in stages", wholeNumber(LIMITS.memoryMb.min, LIMITS.memoryMb.max), 512)
    .option("--store <s3://bucket/prefix>", "where data goes between stages; default: the platform's folder")
    .option(
      "--allow <host:port|cidr[:port]>",
      "let the built-in stages reach a private store; repeatable",
      repeatable(allowRule),
    )
    .option("--timeline <file>", "draw the workers over time, as SVG")
    .action(async (spec, flags) => {
      const { runPipespec } = await import("../pipeline-run.ts");
      await runPipespec(spec, flags, output, connector);
    });
