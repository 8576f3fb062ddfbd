/**
 * Turns one version's code into its snapshot, under one rule: a clone answers as a newly started process would.
 *
 *     full-snapshot.ts   loads the function, warms it up and compiles it
 *     post-import.ts     if that load cannot be cloned, keeps only the packages, and leaves the load to each clone
 */
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import type { BuiltCode } from "@fireworks/builder";
import { BuildReport, type BuildStages, type RestoreMode } from "@fireworks/core";
import { allocatedBytes } from "@fireworks/native";
import { z } from "zod";
import type { Bases } from "./bases.ts";
import { FullSnapshot, type Taken } from "./full-snapshot.ts";
import type { SnapshotHost } from "./host.ts";
import { CannotBeCloned } from "./obstacles.ts";
import { type Exercise, type Recording, recordWorkingSet } from "./paging/record.ts";
import { WorkingSet } from "./paging/working-set.ts";
import { takePostImport } from "./post-import.ts";
import { Lessons } from "./profiles.ts";
import { describeFiles, sealSnapshot } from "./snapshot-folder.ts";
import type { TemplateRequest } from "./templates.ts";
import { replay } from "./warm-up.ts";
import { Workbench } from "./workbench.ts";

const NO_REAP = "REAP needs Firecracker, so this snapshot is prefetched instead.";

export const SnapshotDetails = z.object({
  report: BuildReport,
  /** What a clone of a `post-import` snapshot is to load. */
  entry: z.object({ file: z.string(), handler: z.string().optional() }),
  hasAfterRestoreHooks: z.boolean(),
  hasFrozenTasks: z.boolean(),
  workingSet: WorkingSet,
  baseExpires: z.number(),
  lessons: Lessons,
});
export type SnapshotDetails = z.infer<typeof SnapshotDetails>;

export interface SnapshotOrder {
  host: SnapshotHost;
  request: TemplateRequest;
  code: BuiltCode;
  stages: BuildStages;
  bases: Bases;
  fingerprint: Record<string, string>;
}

/** Works in `scratch`, and returns the finished folder inside it. */
export async function makeSnapshot(
  order: SnapshotOrder,
  scratch: string,
): Promise<{ folder: string; details: SnapshotDetails }> {
  const { host, request, code, stages, bases, fingerprint } = order;
  const { addon, paging } = host.guests;
  const folder = join(scratch, "snapshot");
  await mkdir(folder, { mode: 0o700 });
  const usedBytes = await host.sandbox.packCode(code.root, folder);
  const baseExpires = bases.expiry;
  const bench = new Workbench({ host, request, code, stages, folder }, bases);

  const taken = await bench.guess.settle(() => take(bench));
  const bytes = await allocatedBytes(folder);
  // This comes before the recording, which empties the page cache of the snapshot.
  const files = await stages.run("checksum", () => describeFiles(addon, folder, usedBytes));

  const wanted = request.version.restore ?? "prefetch";
  const lacksReap = wanted === "reap" && !paging.hasUserfault;
  const restore = lacksReap ? "prefetch" : wanted;
  const recording = restore === "lazy" ? undefined : await record(bench, taken, restore);

  const report: BuildReport = {
    handler: taken.handler,
    style: taken.style,
    isThreaded: taken.isThreaded,
    snapshot: { stage: taken.stage, reason: taken.reason, bytes, restore, workingSetBytes: recording?.bytes },
    bundle: code.bundle,
    jit: taken.jit,
    warnings: [...code.warnings, ...taken.warnings, ...(lacksReap ? [NO_REAP] : [])],
    stages: stages.done,
  };
  const details: SnapshotDetails = {
    report,
    entry: { file: code.entry, handler: code.handler },
    hasAfterRestoreHooks: taken.hasAfterRestoreHooks,
    hasFrozenTasks: taken.hasFrozenTasks,
    workingSet: recording?.groups ?? [],
    baseExpires,
    lessons: bench.lessons,
  };
  await sealSnapshot(addon, folder, fingerprint, details, files);
  return { folder, details };
}

async function take(bench: Workbench): Promise<Taken> {
  try {
    return await new FullSnapshot(bench).take();
  } catch (error) {
    if (error instanceof CannotBeCloned) return takePostImport(bench, error);
    throw error;
  }
}

/** Finds the pages that a clone needs, by running the samples in one that is sealed and then thrown away. */
function record(bench: Workbench, taken: Taken, restore: Exclude<RestoreMode, "lazy">): Promise<Recording> {
  const { host, folder, request } = bench;
  const exercise: Exercise = async (userfault) => {
    const checkpoint = { folder, hasAgent: true, hasFrozenTasks: taken.hasFrozenTasks, userfault };
    await using pending = new AsyncDisposableStack();
    const guest = pending.use(await host.guests.restore(checkpoint, { ...bench.plan, isSealed: true }));
    const hasFunction = taken.stage !== "post-import";
    const { style, cleanSamples: samples } = taken;
    if (hasFunction) await replay({ guest, version: request.version, style, samples, limits: host.settings.limits });
    pending.move();
    return guest;
  };
  return bench.stages.run("record the working set", () => recordWorkingSet(host.guests, restore, folder, exercise));
}
