import { availableParallelism, cpus } from "node:os";
import { join } from "node:path";
import { FwError, type Settings } from "@fireworks/core";
import { BootedVms } from "./booted-vms.ts";
import { CLONES, measureJit, measureMemory, measureStartUp } from "./experiments.ts";
import { Installation, type Status } from "./installation.ts";

/** Clones share most of their memory, so this budget is never really used. */
const BUDGET_MB = CLONES * 512;

export interface BenchReport extends Pick<Status, "vmm" | "accel"> {
  host: string;
  startUpMs: Awaited<ReturnType<typeof measureStartUp>>;
  memory: Awaited<ReturnType<typeof measureMemory>>;
  factorsMs: Awaited<ReturnType<typeof measureJit>>;
}

/** Runs on an installation of its own, so the user's functions and records are not touched. */
export async function runBench(
  settings: Settings,
  { rounds }: { rounds: number },
  say: (line: string) => void,
): Promise<BenchReport> {
  if (settings.vmm === "process") {
    throw new FwError("BAD_SETTING", "The benchmark measures microVMs.", { remedy: "Unset FW_VMM." });
  }
  await using stack = new AsyncDisposableStack();
  say("Starting a platform for the benchmark");
  const platform = stack.use(await Installation.start({ FW_MEMORY_MB: String(BUDGET_MB) }));
  const booted = await BootedVms.open(
    stack,
    { ...settings, home: join(platform.folder, "booted"), egress: "off" },
    say,
  );
  const bench = { platform, booted, rounds };

  say("Measuring start-up");
  const startUpMs = await measureStartUp(bench);
  say(`Measuring the memory of ${CLONES} clones`);
  const memory = await measureMemory(bench);
  say("Measuring Python, compiled and interpreted");
  const factorsMs = await measureJit(bench);
  const { vmm, accel } = platform.status;
  return { vmm, accel, host: `${availableParallelism()} cores of ${cpus()[0]?.model}`, startUpMs, memory, factorsMs };
}
