import { statSync } from "node:fs";
import { join } from "node:path";
import type { BuiltCode } from "@fireworks/builder";
import {
  type BuildStages,
  type FunctionVersion,
  FwError,
  GUEST_CODE_ROOT,
  MIB,
  parseAllowRule,
  workFolderIn,
} from "@fireworks/core";
import { cacheKey, sweepUnfinished, temporaryFolder } from "@fireworks/native";
import type { Network } from "@fireworks/network";
import { type JobPlacement, type Machine, type Sandbox, SNAPSHOT_FILES } from "@fireworks/sandbox";
import { loadUnwatched, runAllHooks, runHooks } from "./agent-steps.ts";
import { Bases } from "./bases.ts";
import type { SnapshotHost } from "./host.ts";
import { Prefetcher } from "./paging/prefetcher.ts";
import { checkSnapshot } from "./snapshot-folder.ts";
import { makeSnapshot, SnapshotDetails } from "./snapshot-maker.ts";
import { TemplateFolders } from "./template-folders.ts";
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
  readonly #bases: Bases;
  readonly #folders: TemplateFolders;

  private constructor(host: SnapshotHost, folders: TemplateFolders) {
    this.sandbox = host.sandbox;
    this.network = host.guests.network;
    this.#host = host;
    this.#bases = new Bases(host);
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
    return this.#folders.hasRoom || this.has(versionId);
  }

  has(versionId: string): boolean {
    return this.#folders.find(versionId) !== undefined;
  }

  async find(request: TemplateRequest): Promise<Template | undefined> {
    const { version } = request;
    const { guests, log } = this.#host;
    const folder = this.#folders.find(version.id);
    if (!folder) return undefined;
    const check = await checkSnapshot(guests.addon, folder, this.#fingerprint(request), SnapshotDetails);
    if ("details" in check) return this.#templateOf(request, { folder, details: check.details });
    log.warn(`rebuilding the snapshot of ${version.name} ${version.version}: ${check.fault}`);
    return undefined;
  }

  async make(request: TemplateRequest, code: BuiltCode, stages: BuildStages): Promise<Template> {
    await using stack = new AsyncDisposableStack();
    const scratch = await temporaryFolder(stack, workFolderIn(this.#host.settings.home));
    const order = {
      host: this.#host,
      request,
      code,
      stages,
      bases: this.#bases,
      fingerprint: this.#fingerprint(request),
    };
    const made = await makeSnapshot(order, scratch);
    await request.approve?.(this.#templateOf(request, made));
    const folder = await this.#folders.adopt(request.version, made.folder);
    return this.#templateOf(request, { folder, details: made.details });
  }

  remove(unwanted: (versionId: string) => boolean): Promise<void> {
    return this.#folders.remove(unwanted);
  }

  #templateOf(request: TemplateRequest, snapshot: Snapshot): Template {
    const { version } = request;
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
        isExpired: () => details.baseExpires !== this.#bases.expiry,
        lessons: details.lessons,
      },
    };
  }

  /** The version's id stands for its code and settings, which never change. */
  #fingerprint({ version, loadSecrets }: TemplateRequest): Record<string, string> {
    return { ...this.#host.guests.fingerprint, "digest of load-time secrets": cacheKey(version.id, loadSecrets) };
  }

  async #restore(
    { version, allow }: TemplateRequest,
    { folder, details }: Snapshot,
    secrets: Record<string, string>,
    placement: JobPlacement | undefined,
  ): Promise<Clone> {
    await using stack = new AsyncDisposableStack();
    const checkpoint = {
      folder,
      hasAgent: true,
      hasFrozenTasks: details.hasFrozenTasks,
      userfault: details.report.snapshot.restore === "reap" ? {} : undefined,
    };
    const plan = {
      size: version.size,
      allow: allow().map(parseAllowRule),
      code: folder,
      inbox: version.id,
      placement,
      heldForLife: this.#folders.hold(folder),
    };
    const guest = stack.use(await this.#host.guests.restore(checkpoint, plan));
    guest.logs.secrets = Object.values(secrets);
    const started = performance.now();
    if (details.report.snapshot.stage === "post-import") await this.#load(guest, version, details, secrets);
    else if (details.hasAfterRestoreHooks) await runHooks(guest, "after-restore", secrets);
    guest.timing.wake += performance.now() - started;
    stack.move();
    return guest;
  }

  /** The function may register hooks in this clone though it did not at the deploy, so both kinds are run. */
  async #load(
    guest: Machine,
    version: FunctionVersion,
    { entry, report }: SnapshotDetails,
    secrets: Record<string, string>,
  ): Promise<void> {
    const apiHost = this.sandbox.apiHost();
    const isLambda = report.style === "lambda";
    const plan = { version, entry: entry.file, root: GUEST_CODE_ROOT, apiHost, secrets, isLambda };
    await loadUnwatched(guest, plan, entry.handler);
    await runAllHooks(guest, secrets);
  }
}
