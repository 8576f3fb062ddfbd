import { statSync } from "node:fs";
import { join } from "node:path";
import { type Acceleration, FwError, MIB, parseAllowRule, type VmmName } from "@fireworks/core";
import { SNAPSHOT_FILES } from "@fireworks/microvm";
import { cacheKey, sweepUnfinished, temporaryFolder } from "@fireworks/native";
import type { Network } from "@fireworks/network";
import { runHooks } from "./agent-steps.ts";
import { Bases } from "./bases.ts";
import { CODE_DRIVE, GUEST_API_HOST, SnapshotBuild, SnapshotDetails } from "./build.ts";
import { BuildVms } from "./dependencies/build-vm.ts";
import { Guest } from "./guest.ts";
import type { MicroVmHost } from "./host.ts";
import { Prefetcher } from "./paging/prefetcher.ts";
import type { Clone, JobPlacement, Sandbox, Template, TemplateRequest } from "./sandbox.ts";
import { checkSnapshot } from "./snapshot-folder.ts";
import { TemplateFolders, workFolder } from "./template-folders.ts";

interface Snapshot {
  folder: string;
  details: SnapshotDetails;
}

/** A VMM takes its memory file on trust, and summing it for each restore would cost too much. */
function stampOf(path: string): string {
  const found = statSync(path, { throwIfNoEntry: false });
  return `${found?.size} ${found?.mtimeMs}`;
}

/** Templates are snapshots, and clones are microVMs restored from them. */
export class MicroVmSandbox implements Sandbox {
  readonly vmm: VmmName;
  readonly accel: Acceleration;
  readonly overheadMb: number;
  readonly network: Network;
  readonly #host: MicroVmHost;
  readonly #makers: { bases: Bases; buildVms: BuildVms };
  readonly #folders: TemplateFolders;

  private constructor(host: MicroVmHost, folders: TemplateFolders) {
    this.vmm = host.vmm.choice.name;
    this.accel = host.vmm.choice.accel;
    this.overheadMb = host.vmm.overheadMb;
    this.network = host.network;
    this.#host = host;
    this.#makers = { bases: new Bases(host), buildVms: new BuildVms(host) };
    this.#folders = folders;
  }

  static async open(host: MicroVmHost): Promise<MicroVmSandbox> {
    const { settings } = host;
    for (const parent of [join(settings.cache, "bases"), join(settings.home, "bases")]) await sweepUnfinished(parent);
    return new MicroVmSandbox(host, await TemplateFolders.open(settings, "snapshots", settings.snapshotQuotaMb * MIB));
  }

  apiHost(): string {
    return GUEST_API_HOST;
  }

  isWorthPreparing(versionId: string): boolean {
    return this.#folders.hasRoom || this.#folders.find(versionId) !== undefined;
  }

  async prepare(request: TemplateRequest): Promise<Template> {
    const { version } = request;
    const snapshot = await this.#findOrBuild(request);
    const { folder, details } = snapshot;
    const memory = join(folder, SNAPSHOT_FILES.memory);
    const checked = stampOf(memory);
    const prefetcher = new Prefetcher(this.#host.addon, memory, details.workingSet);
    return {
      report: details.report,
      clone: async (secrets, placement) => {
        if (stampOf(memory) !== checked)
          throw new FwError("INTERNAL", "The snapshot has changed since it was checked.");
        prefetcher.run();
        return this.#restore(request, snapshot, secrets, placement);
      },
      upkeep: {
        noteUse: () => this.#folders.noteUse(version.id),
        isEvicted: () => this.#folders.find(version.id) !== folder,
        isExpired: () => details.baseExpires !== this.#makers.bases.expiry,
      },
    };
  }

  remove(unwanted: (versionId: string) => boolean): Promise<void> {
    return this.#folders.remove(unwanted);
  }

  async #findOrBuild(request: TemplateRequest): Promise<Snapshot> {
    const { version, loadSecrets } = request;
    const { settings, vmm, log } = this.#host;
    // The version's id stands for its code and settings, which never change.
    const fingerprint = { ...vmm.fingerprint, "digest of load-time secrets": cacheKey(version.id, loadSecrets) };
    const found = !request.isRenewal && this.#folders.find(version.id);
    if (found) {
      const check = await checkSnapshot(this.#host.addon, found, fingerprint, SnapshotDetails);
      if ("details" in check) return { folder: found, details: check.details };
      log.warn(`rebuilding the snapshot of ${version.name} ${version.version}: ${check.fault}`);
    }
    await using stack = new AsyncDisposableStack();
    const scratch = await temporaryFolder(stack, workFolder(settings));
    const { folder, details } = await new SnapshotBuild(this.#host, request).run(this.#makers, scratch, fingerprint);
    return { folder: await this.#folders.adopt(version.id, folder), details };
  }

  async #restore(
    { version, allow }: TemplateRequest,
    { folder, details }: Snapshot,
    secrets: Record<string, string>,
    placement: JobPlacement | undefined,
  ): Promise<Clone> {
    await using stack = new AsyncDisposableStack();
    const guest = await Guest.launch(this.#host, {
      size: version.size,
      allow: allow().map(parseAllowRule),
      from: folder,
      codeDrive: join(folder, CODE_DRIVE),
      willSnapshot: false,
      userfault: details.report.snapshot.restore === "reap" ? {} : undefined,
      inbox: version.id,
      placement,
      hasFrozenTasks: details.hasFrozenTasks,
    });
    stack.use(guest);
    guest.logs.secrets = Object.values(secrets);
    if (details.hasAfterRestoreHooks) {
      const started = performance.now();
      await runHooks(guest, "after-restore", secrets);
      guest.timing.wake += performance.now() - started;
    }
    stack.move();
    return guest;
  }
}
