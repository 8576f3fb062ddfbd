import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import type { BuiltCode } from "@fireworks/builder";
import { BuildReport, type BuildStages, parseAllowRule } from "@fireworks/core";
import { allocatedBytes } from "@fireworks/native";
import type { Checkpoint, MachinePlan } from "@fireworks/sandbox";
import { z } from "zod";
import { loadFunction, parkAndCheckpoint, runHooks } from "./agent-steps.ts";
import type { Bases } from "./bases.ts";
import type { SnapshotHost } from "./host.ts";
import { type Exercise, recordWorkingSet } from "./paging/record.ts";
import { WorkingSet } from "./paging/working-set.ts";
import { describeFiles, requireRoom, sealSnapshot } from "./snapshot-folder.ts";
import type { TemplateRequest } from "./templates.ts";
import { forceCompilation, gatherFeedback, replay, settle, Tainted } from "./warm-up.ts";

const MAX_PROFILE_CHARS = 512 * 1024;

export const SnapshotDetails = z.object({
  report: BuildReport,
  hasAfterRestoreHooks: z.boolean(),
  hasFrozenTasks: z.boolean(),
  workingSet: WorkingSet,
  baseExpires: z.number(),
});
export type SnapshotDetails = z.infer<typeof SnapshotDetails>;

type Made = Pick<SnapshotDetails, "report" | "hasAfterRestoreHooks" | "hasFrozenTasks">;

/** Turns one version's code into its snapshot. */
export class SnapshotMaker {
  readonly #host: SnapshotHost;
  readonly #request: TemplateRequest;
  readonly #stages: BuildStages;
  readonly #warnings: string[] = [];
  /** Argument types, which outlive the VM that saw them. */
  readonly #profiles = new Set<string>();
  #profileChars = 0;
  #samples: string[];
  #jit = false;

  constructor(host: SnapshotHost, request: TemplateRequest, stages: BuildStages) {
    this.#host = host;
    this.#request = request;
    this.#stages = stages;
    this.#samples = [...new Set(request.version.warmup.samples)];
  }

  /** Works in `scratch`, and returns the finished folder inside it. */
  async run(
    code: BuiltCode,
    bases: Bases,
    scratch: string,
    fingerprint: Record<string, string>,
  ): Promise<{ folder: string; details: SnapshotDetails }> {
    const { version, signal } = this.#request;
    const folder = join(scratch, "snapshot");
    await mkdir(folder, { mode: 0o700 });
    this.#jit = code.jit;
    this.#warnings.push(...code.warnings);
    const usedBytes = await this.#host.sandbox.packCode(code.root, folder);
    const { namespace, runtime, size } = version;
    const baseExpires = bases.expiry;
    const base = await bases.ensure({ namespace, runtime, size, numba: code.needsNumba }, this.#stages, signal);

    await requireRoom(folder, await allocatedBytes(base.folder));

    for (;;) {
      try {
        const made = await this.#attempt(base, code, folder);
        // Before the recording, which empties the page cache of the snapshot.
        const files = await this.#stages.run("checksum", () =>
          describeFiles(this.#host.guests.addon, folder, usedBytes),
        );
        const details = { ...made, baseExpires, workingSet: await this.#record(made, folder) };
        await sealSnapshot(this.#host.guests.addon, folder, fingerprint, details, files);
        return { folder, details };
      } catch (error) {
        if (!(error instanceof Tainted)) throw error;
        this.#leaveOut(error);
      }
    }
  }

  /** Each attempt has one sample fewer, or no compiler, so the attempts end. */
  #leaveOut({ sample, message }: Tainted): void {
    if (sample === undefined) {
      this.#jit = false;
      this.#warnings.push(`Compilation failed, so the function runs as it would without it: ${message}`);
      return;
    }
    this.#samples = this.#samples.filter((other) => other !== sample);
    const shown = sample.length > 60 ? `${sample.slice(0, 60)}...` : sample;
    this.#warnings.push(
      `The warm-up sample ${shown} ${message}. The snapshot was made without it; --warmup gives another.`,
    );
  }

  async #attempt(base: Checkpoint, code: BuiltCode, folder: string): Promise<Made> {
    const { version, loadSecrets } = this.#request;
    const stages = this.#stages;
    await using guest = await stages.run("restore the base", () =>
      this.#host.guests.restore(base, { ...this.#plan(folder), willCheckpoint: true }),
    );
    guest.logs.secrets = Object.values(loadSecrets);
    guest.agent.onProfile = (profile) => this.#keepProfile(profile);

    const loading = { apiHost: this.#host.sandbox.apiHost(), jit: this.#jit };
    const { handler, style } = await stages.run("load", () => loadFunction(guest, this.#request, code, loading));

    const warmUp = { guest, version, style, samples: this.#samples, limits: this.#host.settings.limits };
    const hasSamples = this.#samples.length > 0;
    const isSealed = hasSamples && !version.warmup.network;
    if (isSealed) await guest.seal();
    if (hasSamples) await stages.run("warm up", () => gatherFeedback(warmUp));
    if (this.#jit && (hasSamples || this.#profiles.size > 0)) {
      await stages.run("compile", async () => {
        await forceCompilation(guest, [...this.#profiles]);
        if (hasSamples) await settle(warmUp);
      });
    }
    if (isSealed) await guest.unseal();

    const { jit, warnings, hasAfterRestoreHooks, hasFrozenTasks } = await stages.run("snapshot", async () => {
      await runHooks(guest, "before-snapshot", {});
      return parkAndCheckpoint(guest, folder);
    });
    const snapshot = {
      stage: jit.compiled.length > 0 ? "post-jit" : "post-load",
      bytes: await allocatedBytes(folder),
    } as const;
    const report = { handler, style, snapshot, jit, warnings: [...this.#warnings, ...warnings], stages: stages.done };
    return { report, hasAfterRestoreHooks, hasFrozenTasks };
  }

  /** Adds to the report how the snapshot is restored. */
  async #record({ report, hasFrozenTasks }: Made, folder: string): Promise<WorkingSet> {
    const { version } = this.#request;
    const { guests } = this.#host;
    const lacksReap = version.restore === "reap" && !guests.paging.hasUserfault;
    if (lacksReap) report.warnings.push("REAP needs Firecracker, so this snapshot is prefetched instead.");
    const restore = lacksReap ? "prefetch" : (version.restore ?? "prefetch");
    report.snapshot.restore = restore;
    if (restore === "lazy") return [];

    const exercise: Exercise = async (userfault) => {
      const checkpoint = { folder, hasAgent: true, hasFrozenTasks, userfault };
      await using pending = new AsyncDisposableStack();
      const guest = pending.use(await guests.restore(checkpoint, { ...this.#plan(folder), isSealed: true }));
      await replay({ guest, version, style: report.style, samples: this.#samples, limits: this.#host.settings.limits });
      pending.move();
      return guest;
    };
    const { groups, bytes } = await this.#stages.run("record the working set", () =>
      recordWorkingSet(guests, restore, folder, exercise),
    );
    report.snapshot.workingSetBytes = bytes;
    return groups;
  }

  #plan(folder: string): MachinePlan {
    const { version, allow, signal } = this.#request;
    return {
      size: version.size,
      allow: allow().map(parseAllowRule),
      code: folder,
      signal,
    };
  }

  #keepProfile(profile: string): void {
    if (this.#profiles.has(profile) || this.#profileChars + profile.length > MAX_PROFILE_CHARS) return;
    this.#profiles.add(profile);
    this.#profileChars += profile.length;
  }
}
