import { type FunctionVersion, FwError, type Learning, retryUntilAborted } from "@fireworks/core";
import type { Templates } from "@fireworks/snapshotter";
import type { Store } from "@fireworks/store";
import pLimit from "p-limit";
import { CloneSource, type CloneSourceContext } from "./clone-source.ts";
import { describeLearning } from "./learning.ts";
import { Pool } from "./pool.ts";
import type { Preparer } from "./preparer.ts";
import type { Scheduler } from "./scheduler.ts";
import { readWantedVersions, type WantedVersions } from "./wanted-versions.ts";

/** A version that is not live is kept this long after its last use: a controller may be about to make it live. */
const NOT_LIVE_MS = 120_000;
const RENEWAL_RETRY_MS = 3_600_000;
/** Keeps a heartbeat small. */
const MAX_LEARNT_REPORTED = 50;

export interface VersionsOptions extends CloneSourceContext {
  store: Store;
  templates: Templates;
  scheduler: Scheduler;
  preparer: Preparer;
}

/** The versions that an invoker holds, each with its pool and the work that is in hand for it. */
export class Versions {
  readonly #options: VersionsOptions;
  /** These three are by version id. */
  readonly #pools = new Map<string, Pool>();
  readonly #tasks = new Map<string, Set<Promise<unknown>>>();
  readonly #lastUsed = new Map<string, number>();
  readonly #adopted = new WeakSet<Pool>();
  readonly #renewalFailedAt = new WeakMap<Pool, number>();
  /** Work that no call waits for is done one piece at a time, so that calls are not crowded out. */
  readonly #inBackground = pLimit(1);
  readonly #regrants = pLimit(1);
  #lastRegrant = Promise.resolve();
  #wanted: (WantedVersions & { revision: string }) | undefined;

  constructor(options: VersionsOptions) {
    this.#options = options;
  }

  poolOf(version: FunctionVersion): Pool {
    const pool = this.#pools.get(version.id) ?? new Pool(new CloneSource(this.#options, version));
    this.#pools.set(version.id, pool);
    return pool;
  }

  /** It waits for any change of grants, so that no call gets a clone with a rule that has been taken back. */
  async find(versionId: string): Promise<Pool> {
    await this.#lastRegrant;
    const pool = this.#pools.get(versionId);
    if (pool) return pool;
    const release = await this.#options.store.releases.get(versionId);
    if (!release) throw new FwError("NOT_FOUND", "The function has been deleted.");
    return this.poolOf(release.version);
  }

  /** Takes on a live version: makes its template and its spares ahead of its first call. */
  adopt(pool: Pool): void {
    if (this.#adopted.has(pool)) return;
    this.#adopted.add(pool);
    const { templates, preparer, stopping, log } = this.#options;
    const { id, name } = pool.version;
    this.#inBackground(async () => {
      if (pool.isRetired || pool.source.template || stopping.aborted || !templates.isWorthPreparing(id)) return;
      try {
        await preparer.prepareAhead(pool);
      } catch (err) {
        // While a service is away, the next `reconcile` tries again.
        if (FwError.from(err).status === 503) this.#adopted.delete(pool);
        else log.warn({ err }, `${name} could not be made ready; its first call tries again`);
      }
    });
  }

  /** The operator has changed what some namespace may reach. */
  regrant(): void {
    const { stopping, log } = this.#options;
    const apply = (): Promise<void> => retryUntilAborted(() => this.#applyGrants(), stopping);
    this.#lastRegrant = this.#regrants(apply).catch((err) => log.debug({ err }, "stopped before new grants were read"));
  }

  /** Makes each snapshot again whose base has expired. */
  async renewExpired(): Promise<void> {
    for (const pool of this.#pools.values()) {
      if (this.#isDueForRenewal(pool)) await this.#inBackground(() => this.#renew(pool));
    }
  }

  /** Makes each snapshot again whose clones have learnt something. */
  async improveLearnt(): Promise<void> {
    for (const pool of this.#pools.values()) {
      if (pool.source.findings.isDue()) await this.#inBackground(() => this.#improve(pool));
    }
  }

  get learnt(): Learning[] {
    const described = this.#pools.entries().map(([id, { source }]) => describeLearning(id, source.template));
    return described
      .filter((learning) => learning !== undefined)
      .take(MAX_LEARNT_REPORTED)
      .toArray();
  }

  /** Gives the connections that are open to the version a while to end, since it is retired only once they have. */
  drain(versionId: string): void {
    for (const { calls } of this.#pools.get(versionId)?.inUse ?? []) calls?.drain();
  }

  async retire(versionId: string, keepsSnapshot = false): Promise<void> {
    const { scheduler, preparer, templates } = this.#options;
    const pool = this.#pools.get(versionId);
    this.#pools.delete(versionId);
    this.#lastUsed.delete(versionId);
    await preparer.discard(versionId);
    if (pool) await scheduler.retire(pool);
    // A late call may have brought the version back meanwhile.
    if (!keepsSnapshot) await templates.remove((id) => id === versionId && !this.#pools.has(id));
  }

  /** Adopts what the store says takes calls, and lets the rest go. */
  async reconcile(): Promise<void> {
    const { store, templates } = this.#options;
    const isFirst = !this.#wanted;
    const revision = await store.revision();
    // A store with no revision is changed only by this process, whose commands all arrive. Only a call to a version
    // that had been replaced can leave a pool that no command will retire.
    if (!isFirst && revision === "" && this.#pools.values().every((pool) => this.#adopted.has(pool))) return;
    if (this.#wanted?.revision !== revision || revision === "") {
      await this.#applyGrants();
      this.#wanted = { revision, ...(await readWantedVersions(store)) };
    }
    const { serving, standbyIds } = this.#wanted;
    const servingIds = new Set(serving.map(({ id }) => id));
    if (isFirst) await templates.remove((id) => !servingIds.has(id) && !standbyIds.has(id));
    for (const version of serving) this.adopt(this.poolOf(version));
    for (const id of this.#pools.keys()) {
      if (!servingIds.has(id) && !this.#isInUse(id)) this.inTurn(id, () => this.retire(id, standbyIds.has(id)));
    }
  }

  /** Runs `work` after all that is in hand for the version. */
  inTurn(versionId: string, work: () => Promise<unknown>): void {
    const done = Promise.all([this.#lastRegrant, ...(this.#tasks.get(versionId) ?? [])])
      .then(work)
      .catch((err) => this.#options.log.error({ err }, "a command failed"));
    this.track(versionId, done);
  }

  /** Notes work that is in hand for the version, so that it is not retired meanwhile. `work` must not reject. */
  track(versionId: string, work: Promise<unknown>): void {
    const tasks = this.#tasks.get(versionId) ?? new Set();
    const task: Promise<void> = work.then(() => {
      if (this.#pools.has(versionId)) this.#lastUsed.set(versionId, performance.now());
      tasks.delete(task);
      if (tasks.size === 0) this.#tasks.delete(versionId);
    });
    tasks.add(task);
    this.#tasks.set(versionId, tasks);
  }

  /** Resolves when all work that is in hand now has ended. */
  async settled(): Promise<void> {
    const tasks = [...this.#tasks.values()].flatMap((ofVersion) => [...ofVersion]);
    const endOfBackground = this.#inBackground(() => {});
    await Promise.all([endOfBackground, ...tasks]);
  }

  #isInUse(versionId: string): boolean {
    const lastUsed = this.#lastUsed.get(versionId) ?? Number.NEGATIVE_INFINITY;
    return this.#tasks.has(versionId) || performance.now() - lastUsed < NOT_LIVE_MS;
  }

  /** Replaces the clones of each version whose allow rules no longer stand as they did. */
  async #applyGrants(): Promise<void> {
    const { grants, scheduler } = this.#options;
    const rulesOf = (pool: Pool): string => String(pool.source.allow);
    const before = new Map(this.#pools.values().map((pool) => [pool, rulesOf(pool)]));
    await grants.refresh();
    for (const pool of this.#pools.values()) {
      if (before.get(pool) !== rulesOf(pool)) scheduler.replaceClones(pool);
    }
  }

  #isDueForRenewal(pool: Pool): boolean {
    const failedAt = this.#renewalFailedAt.get(pool) ?? Number.NEGATIVE_INFINITY;
    const isExpired = pool.source.template?.upkeep?.isExpired() ?? false;
    return isExpired && !pool.isRetired && performance.now() - failedAt >= RENEWAL_RETRY_MS;
  }

  async #improve(pool: Pool): Promise<void> {
    const { preparer, scheduler, stopping, log } = this.#options;
    const { source, version } = pool;
    if (stopping.aborted || pool.isRetired || !source.template || !source.findings.isDue()) return;
    const improvement = preparer.improve(source, source.template).then(
      () => {
        scheduler.replaceClones(pool);
        log.info(`compiled ${version.name} again, with what its live calls have shown`);
      },
      (err) => log.info({ err }, `what the live calls of ${version.name} have shown gave no better snapshot`),
    );
    this.track(version.id, improvement);
    await improvement;
  }

  async #renew(pool: Pool): Promise<void> {
    const { preparer, scheduler, stopping, log } = this.#options;
    // It may have changed while this waited for its turn.
    if (stopping.aborted || !this.#isDueForRenewal(pool)) return;
    const { id, name } = pool.version;
    const renewal = preparer.renew(pool.source).then(
      () => {
        scheduler.replaceClones(pool);
        log.info(`regenerated the snapshot of ${name} from a new base`);
      },
      (err) => {
        this.#renewalFailedAt.set(pool, performance.now());
        log.warn({ err }, `the snapshot of ${name} could not be regenerated, so the old one stays`);
      },
    );
    this.track(id, renewal);
    await renewal;
  }
}
