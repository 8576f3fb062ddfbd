import { readFile } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { inParallel } from "@fireworks/core";
import { deployWorkload, ON_DEMAND, timeCall } from "../contenders/factors.ts";
import { faasdom } from "../faasdom.ts";
import { Installation } from "../installation.ts";
import { quiet, spread } from "../measure.ts";
import type { Suite } from "./suite.ts";

const SIZES = [1, 4, 16, 64];

export const bursts: Suite = async (stack, { rounds, clones }) => {
  const sizes = SIZES.filter((size) => size <= clones);
  const most = Math.max(...sizes);
  const workload = faasdom("netlatency");
  // Clones share most of their memory, so this budget is never really used.
  const platform = stack.use(await Installation.start({ FW_MEMORY_MB: String(most * 512) }));
  const first = await deployWorkload(platform, workload, "f0", ON_DEMAND);
  const action = {
    exec: { kind: "nodejs", code: await readFile(workload.file, "utf8") },
    options: { fresh: true, spares: 0 },
  };
  await inParallel(most - 1, availableParallelism(), (index) =>
    platform.api("PUT", `namespaces/_/actions/f${index + 1}`, action),
  );

  const cases = ["one snapshot", "different snapshots"].flatMap((variant) =>
    sizes.map((calls) => ({ variant, calls, times: [] as number[] })),
  );
  for (let round = 0; round < rounds; round++) {
    for (const { variant, calls, times } of cases.toSorted((one, other) => one.calls - other.calls)) {
      await quiet();
      await inParallel(calls, calls, async (index) => {
        const name = variant === "one snapshot" ? first.name : `f${index}`;
        times.push((await timeCall(platform, { ...first, name }, "snapshot")).totalMs);
      });
    }
  }
  return [
    {
      id: "bursts",
      title: "Bursts, request to reply in ms",
      method: "So many calls of netlatency in Node.js are sent at once, and each gets a clone that is restored for it.",
      rows: cases.map(({ times, ...rest }) => ({ ...rest, ...spread(times) })),
      chart: { kind: "lines", x: "calls", y: "median", series: "variant" },
    },
  ];
};
