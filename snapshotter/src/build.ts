import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { BuildReport, GUEST_CODE_ROOT, GUEST_NETWORK, parseAllowRule } from "@fireworks/core";
import { z } from "zod";
import { load, loadRequest, runHooks } from "./agent-steps.ts";
import type { Bases } from "./bases.ts";
import { type Code, prepareCode } from "./code.ts";
import { packCodeDrive } from "./code-drive.ts";
import type { BuildVms } from "./dependencies/build-vm.ts";
import { Guest, type GuestPlan } from "./guest.ts";
import type { MicroVmHost } from "./host.ts";
import { type Exercise, recordWorkingSet } from "./paging/record.ts";
import { WorkingSet } from "./paging/working-set.ts";
import type { TemplateRequest } from "./sandbox.ts";
import { allocatedBytes, describeFiles, requireRoom, sealSnapshot } from "./snapshot-folder.ts";
import { Stages } from "./stages.ts";
import { forceCompilation, gatherFeedback, replay, settle, Tainted } from "./warm-up.ts";

export const CODE_DRIVE = "code.img";
export const GUEST_API_HOST = `http://${GUEST_NETWORK.servicesAddress}`;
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
export class SnapshotBuild {
  readonly #host: MicroVmHost;
  readonly #request: TemplateRequest;
  readonly #stages: Stages;
  readonly #warnings: string[] = [];
  /** Argument types, which outlive the VM that saw them. */
  readonly #profiles = new Set<string>();
  #profileChars = 0;
  #samples: string[];
  #jit = false;

  constructor(host: MicroVmHost, request: TemplateRequest) {
    this.#host = host;
    this.#request = request;
    this.#stages = new Stages(request);
    this.#samples = [...new Set(request.version.warmup.samples)];
  }

  /** Works in `scratch`, and returns the finished folder inside it. */
  async run(
    { bases, buildVms }: { bases: Bases; buildVms: BuildVms },
    scratch: string,
    fingerprint: Record<string, string>,
  ): Promise<{ folder: string; details: SnapshotDetails }> {
    const { version, signal } = this.#request;
    const folder = join(scratch, "snapshot");
    await mkdir(folder, { mode: 0o700 });
    const code = await prepareCode(this.#host, this.#request, scratch, this.#stages, buildVms);
    this.#jit = code.jit;
    this.#warnings.push(...code.warnings);
    const codeBytes = await packCodeDrive(code.root, join(folder, CODE_DRIVE));
    const { namespace, runtime, size } = version;
    const baseExpires = bases.expiry;
    const base = await bases.ensure({ namespace, runtime, size, numba: code.needsNumba }, this.#stages, signal);

    await requireRoom(folder, await allocatedBytes(base));

    for (;;) {
      try {
        const made = await this.#attempt(base, code, folder);
        // Before the recording, which empties the page cache of the snapshot.
        const files = await this.#stages.run("checksum", () =>
          describeFiles(this.#host.addon, folder, { [CODE_DRIVE]: codeBytes }),
        );
        const details = { ...made, baseExpires, workingSet: await this.#record(made, folder) };
        await sealSnapshot(this.#host.addon, folder, fingerprint, details, files);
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

  async #attempt(base: string, code: Code, folder: string): Promise<Made> {
    const { version, loadSecrets } = this.#request;
    const stages = this.#stages;
    await using guest = await stages.run("restore the base", () =>
      Guest.launch(this.#host, { ...this.#plan(folder), from: base, willSnapshot: true }),
    );
    guest.logs.secrets = Object.values(loadSecrets);
    guest.agent.onProfile = (profile) => this.#keepProfile(profile);

    const { handler, style } = await stages.run("load", async () => {
      await guest.init.mountCode();
      return load(
        guest,
        loadRequest(this.#request, code, { root: GUEST_CODE_ROOT, apiHost: GUEST_API_HOST, jit: this.#jit }),
      );
    });

    const warmUp = { guest, version, style, samples: this.#samples };
    const hasSamples = this.#samples.length > 0;
    const isSealed = hasSamples && !version.warmup.network;
    if (isSealed) await guest.ownSlot.seal();
    if (hasSamples) await stages.run("warm up", () => gatherFeedback(warmUp));
    if (this.#jit && (hasSamples || this.#profiles.size > 0)) {
      await stages.run("compile", async () => {
        await forceCompilation(guest, [...this.#profiles]);
        if (hasSamples) await settle(warmUp);
      });
    }
    if (isSealed) await guest.ownSlot.unseal();

    const { jit, warnings, hasAfterRestoreHooks, hasFrozenTasks } = await stages.run("snapshot", async () => {
      await runHooks(guest, "before-snapshot", {});
      return guest.snapshot(folder);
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
    const lacksReap = version.restore === "reap" && !this.#host.vmm.hasUserfault;
    if (lacksReap) report.warnings.push("REAP needs Firecracker, so this snapshot is prefetched instead.");
    const restore = lacksReap ? "prefetch" : (version.restore ?? "prefetch");
    report.snapshot.restore = restore;
    if (restore === "lazy") return [];

    const exercise: Exercise = async (userfault) => {
      const plan = {
        ...this.#plan(folder),
        from: folder,
        willSnapshot: false,
        hasFrozenTasks,
        userfault,
        isSealed: true,
      };
      await using pending = new AsyncDisposableStack();
      const guest = pending.use(await Guest.launch(this.#host, plan));
      await replay({ guest, version, style: report.style, samples: this.#samples });
      pending.move();
      return guest;
    };
    const { groups, bytes } = await this.#stages.run("record the working set", () =>
      recordWorkingSet(this.#host, restore, folder, exercise),
    );
    report.snapshot.workingSetBytes = bytes;
    return groups;
  }

  #plan(folder: string): Pick<GuestPlan, "size" | "allow" | "codeDrive" | "signal"> {
    const { version, allow, signal } = this.#request;
    return {
      size: version.size,
      allow: allow().map(parseAllowRule),
      codeDrive: join(folder, CODE_DRIVE),
      signal,
    };
  }

  #keepProfile(profile: string): void {
    if (this.#profiles.has(profile) || this.#profileChars + profile.length > MAX_PROFILE_CHARS) return;
    this.#profiles.add(profile);
    this.#profileChars += profile.length;
  }
}
