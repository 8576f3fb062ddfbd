import { statSync } from "node:fs";
import { join } from "node:path";
import { FwError, MIB, parseAllowRule } from "@fireworks/core";
import { cacheKey, sweepUnfinished, temporaryFolder } from "@fireworks/native";
import type { Network } from "@fireworks/network";
import { type JobPlacement, type Machine, type Sandbox, SNAPSHOT_FILES } from "@fireworks/sandbox";
import { runHooks } from "./agent-steps.ts";
import { Bases } from "./bases.ts";
import { SnapshotBuild, SnapshotDetails } from "./build.ts";
import { BuildVms } from "./dependencies/build-vm.ts";
import type { SnapshotHost } from "./host.ts";
import { Prefetcher } from "./paging/prefetcher.ts";
import { checkSnapshot } from "./snapshot-folder.ts";
import { TemplateFolders, workFolder } from "./template-folders.ts";
import type { Clone, Template, TemplateRequest, Templates } from "./templates.ts";

interface Snapshot {
  folder: string;
  details: SnapshotDetails;
}

/** A VMM takes its memory file on trust, and summing it for each restore would cost too much. */
function stampOf(path: string): string {
  const found = statSync(path, { throwIfNoEntry: false });
  return `${found?.size} ${found?.mtimeMs}`;
}

/** Templates are snapshots, and clones are guests restored from them. */
export class SnapshotTemplates implements Templates {
  readonly sandbox: Sandbox;
  readonly startKind = "snapshot";
  readonly network: Network;
  readonly #host: SnapshotHost;
  readonly #makers: { bases: Bases; buildVms: BuildVms };
  readonly #folders: TemplateFolders;

  private constructor(host: SnapshotHost, folders: TemplateFolders) {
    this.sandbox = host.sandbox;
    this.network = host.guests.network;
    this.#host = host;
    this.#makers = { bases: new Bases(host), buildVms: new BuildVms(host) };
    this.#folders = folders;
  }

  static async open(host: SnapshotHost): Promise<SnapshotTemplates> {
    const { settings } = host;
    for (const parent of [join(settings.cache, "bases"), join(settings.home, "bases")]) await sweepUnfinished(parent);
    return new SnapshotTemplates(
      host,
      await TemplateFolders.open(settings, "snapshots", settings.snapshotQuotaMb * MIB),
    );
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
    const prefetcher = new Prefetcher(this.#host.guests.addon, memory, details.workingSet);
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
    const { settings, guests, log } = this.#host;
    // The version's id stands for its code and settings, which never change.
    const fingerprint = { ...guests.fingerprint, "digest of load-time secrets": cacheKey(version.id, loadSecrets) };
    const found = !request.isRenewal && this.#folders.find(version.id);
    if (found) {
      const check = await checkSnapshot(guests.addon, found, fingerprint, SnapshotDetails);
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
    stack.use(this.#folders.hold(folder));
    const checkpoint = {
      folder,
      hasAgent: true,
      hasFrozenTasks: details.hasFrozenTasks,
      userfault: details.report.snapshot.restore === "reap" ? {} : undefined,
    };
    const plan = { size: version.size, allow: allow().map(parseAllowRule), code: folder, inbox: version.id, placement };
    const guest = stack.use(await this.#host.guests.restore(checkpoint, plan));
    guest.logs.secrets = Object.values(secrets);
    if (details.hasAfterRestoreHooks) {
      const started = performance.now();
      await runHooks(guest, "after-restore", secrets);
      guest.timing.wake += performance.now() - started;
    }
    return cloneOf(guest, stack.move());
  }
}

/** `undo` releases the machine, and then its hold on the snapshot's folder. */
function cloneOf(machine: Machine, undo: AsyncDisposableStack): Clone {
  const { agent, logs, inbox, pid, timing } = machine;
  return {
    agent,
    logs,
    inbox,
    pid,
    timing,
    actFor: (caller) => machine.actFor(caller),
    exhaustion: () => machine.exhaustion(),
    [Symbol.asyncDispose]: () => undo.disposeAsync(),
  };
}
