import { strictEqual } from "node:assert";
import { createReadStream } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { finished } from "node:stream/promises";
import type { RestoreMode } from "@fireworks/core";
import { evictFromPageCache } from "@fireworks/native";
import { SNAPSHOT_FILES } from "@fireworks/sandbox";
import { BareHost } from "../contenders/bare-host.ts";
import { type Contender, interleave } from "../contenders/contender.ts";
import { type Deployed, deployWorkload, ON_DEMAND, timeCall } from "../contenders/factors.ts";
import type { Workload } from "../faasdom.ts";
import { Installation } from "../installation.ts";
import { quiet, workloadPath } from "../measure.ts";
import { atMost, type Row, type Target } from "../report/section.ts";
import type { Suite } from "./suite.ts";

const RECORDED_MB = 16;
const PAGES_PER_MB = 256;
const TURNS = 2;

const TABLE: Workload = {
  name: "table",
  runtime: "nodejs",
  file: workloadPath("table.js"),
  diskMb: 0,
  input: { mb: RECORDED_MB },
  smallInput: { mb: RECORDED_MB },
  check: ({ total }, { mb = 0 }) => strictEqual(total, (mb * PAGES_PER_MB * (mb * PAGES_PER_MB + 1)) / 2),
};

export const disk: Suite = async (stack, { settings, rounds, say }) => {
  const platform = stack.use(await Installation.start());
  const { addon, paging } = (await BareHost.open(stack, settings, say)).host.guests;
  const deploy = (name: string, mode: RestoreMode): Promise<Deployed> =>
    deployWorkload(platform, TABLE, name, [...ON_DEMAND, "--restore", mode], 512);
  const variants = [
    await deploy("lazy", "lazy"),
    await deploy("prefetched", "prefetch"),
    ...(paging.hasUserfault ? [await deploy("REAP", "reap")] : []),
    await deploy("cached", "lazy"),
  ];
  const contender = (deployed: Deployed, mb: number): Contender => ({
    turns: TURNS,
    async turn() {
      const { name, folder } = deployed;
      if (name === "cached") {
        await finished(createReadStream(join(folder, SNAPSHOT_FILES.memory)).resume());
        await quiet();
      } else {
        for (const file of await readdir(folder)) await evictFromPageCache(addon, join(folder, file));
      }
      return [[name, await timeCall(platform, deployed, "snapshot", { mb })]];
    },
  });

  const rows: Row[] = [];
  const targets: Target[] = [];
  for (const share of [0.25, 1, 4]) {
    const results = await interleave(
      variants.map((deployed) => contender(deployed, share * RECORDED_MB)),
      rounds,
    );
    const input = `${share} x the recorded input`;
    rows.push(...results.rows().map(({ execution: _, ...row }) => ({ input, ...row })));
    if (share === 1) {
      targets.push(atMost("prefetched from disk / fully cached", results.ratio("prefetched", "cached"), 1.1));
    }
  }
  return [
    {
      id: "disk",
      title: "Restore from disk, request to reply in ms",
      method: `The function reads part of a 64 MB table that it built at load; ${RECORDED_MB} MB when its working set was recorded. Before each call the snapshot's files are evicted from the page cache or, for "cached", read into it.`,
      rows,
      chart: { kind: "bars", label: "variant", values: ["median"], unit: "ms", facet: "input" },
      targets,
    },
  ];
};
