import { type FunctionVersion, FwError, LIMITS } from "@fireworks/core";
import type { Release, Store } from "@fireworks/store";
import { Pool } from "./pool.ts";
import type { Scheduler } from "./scheduler.ts";
import { Supply, type SupplyContext } from "./supply.ts";

/** A version that is not live is kept this long after its last use: a controller may be about to make it live. */
const NOT_LIVE_MS = 120_000;

/** The versions that an invoker holds, and the work in hand for each. */
export class Versions {
  readonly #context: SupplyContext & { store: Store };
  readonly #scheduler: Scheduler;
  readonly #pools = new Map<string, Pool>();
  readonly #tasks = new Map<string, Set<Promise<unknown>>>();
  readonly #lastUsed = new Map<string, number>();
  readonly #adopted = new WeakSet<Pool>();
  #live: { revision: string; releases: Release[] } | undefined;
  #lastAdoption: Promise<unknown> = Promise.resolve();

  constructor(context: SupplyContext & { store: Store }, scheduler: Scheduler) {
    this.#context = context;
    this.#scheduler = scheduler;
  }

  poolOf(version: FunctionVersion): Pool {
    const pool = this.#pools.get(version.id) ?? new Pool(new Supply(this.#context, version));
    this.#pools.set(version.id, pool);
    return pool;
  }

  async find(versionId: string): Promise<Pool> {
    const pool = this.#pools.get(versionId);
    if (pool) return pool;
    const release = await this.#context.store.releases.get(versionId);
    if (!release) throw new FwError("NOT_FOUND", "The function has been deleted.");
    return this.poolOf(release.version);
  }

  /** Makes the snapshot and the spares ahead of the first call. One at a time, so that calls are not crowded out. */
  adopt(pool: Pool): void {
    if (this.#adopted.has(pool)) return;
    this.#adopted.add(pool);
    const { supply } = pool;
    this.#lastAdoption = this.#lastAdoption.then(async () => {
      const { templates, stopping } = this.#context;
      if (pool.isRetired || supply.report || stopping.aborted || !templates.isWorthPreparing(supply.version.id)) return;
      try {
        const member = await this.#scheduler.acquire(pool, await supply.currentSecrets(), LIMITS.queueMs);
        this.#scheduler.release(member, "unused");
      } catch (err) {
        if (FwError.from(err).status === 503) this.#adopted.delete(pool);
        else
          this.#context.log.warn({ err }, `${supply.version.name} could not be made ready; its first call tries again`);
      }
    });
  }

  /** Replaces the clones of each version whose allow rules no longer stand as they did. */
  async regrant(): Promise<void> {
    const { grants } = this.#context;
    const allowOf = (pool: Pool): string => String(pool.supply.allow);
    const before = new Map([...this.#pools.values()].map((pool) => [pool, allowOf(pool)]));
    await grants.refresh();
    for (const pool of this.#pools.values()) if (before.get(pool) !== allowOf(pool)) this.#scheduler.renew(pool);
  }

  /** Makes expired snapshots again, one at a time. */
  async renewExpired(): Promise<void> {
    const { log, stopping } = this.#context;
    await this.#lastAdoption;
    for (const [versionId, pool] of this.#pools) {
      if (!pool.supply.isDueForRenewal || stopping.aborted) continue;
      const { name } = pool.supply.version;
      const renewal = pool.supply.renew().then(
        () => {
          this.#scheduler.renew(pool);
          log.info(`regenerated the snapshot of ${name} from a new base`);
        },
        (err) => log.warn({ err }, `the snapshot of ${name} could not be regenerated, so the old one stays`),
      );
      this.track(versionId, renewal);
      await renewal;
    }
  }

  async retire(versionId: string, keepsSnapshot = false): Promise<void> {
    const pool = this.#pools.get(versionId);
    this.#pools.delete(versionId);
    this.#lastUsed.delete(versionId);
    if (pool) await this.#scheduler.retire(pool);
    if (!keepsSnapshot) await this.#context.templates.remove((id) => id === versionId && !this.#pools.has(id));
  }

  /** Adopts what is live in the store, and lets the rest go. */
  async reconcile(): Promise<void> {
    const { store, templates } = this.#context;
    const isFirst = !this.#live;
    const revision = await store.revision();
    // A store with no revision is changed only by this process, whose commands all arrive. Only a call to a version
    // that had been replaced can leave a pool that no command will retire.
    if (!isFirst && revision === "" && this.#pools.values().every((pool) => this.#adopted.has(pool))) return;
    if (this.#live?.revision !== revision || revision === "") {
      await this.regrant();
      this.#live = { revision, releases: await store.releases.listLive() };
    }
    const liveIds = new Set(this.#live.releases.map(({ version }) => version.id));
    const replacedIds = new Set(this.#live.releases.map(({ replaces }) => replaces));
    if (isFirst) await templates.remove((id) => !liveIds.has(id) && !replacedIds.has(id));
    for (const { version } of this.#live.releases) this.adopt(this.poolOf(version));
    for (const id of this.#pools.keys()) {
      const isInUse = this.#tasks.has(id) || performance.now() - (this.#lastUsed.get(id) ?? -NOT_LIVE_MS) < NOT_LIVE_MS;
      if (!liveIds.has(id) && !isInUse) this.inTurn(id, () => this.retire(id, replacedIds.has(id)));
    }
  }

  /** Runs `work` after all that is in hand for the version. */
  inTurn(versionId: string, work: () => Promise<unknown>): void {
    const done = Promise.all(this.#tasks.get(versionId) ?? []).then(work);
    this.track(
      versionId,
      done.catch((err) => this.#context.log.error({ err }, "a command failed")),
    );
  }

  /** `work` must not reject. */
  track(versionId: string, work: Promise<unknown>): void {
    const tasks = this.#tasks.get(versionId) ?? new Set();
    const task: Promise<void> = work.then(() => {
      if (this.#pools.has(versionId)) this.#lastUsed.set(versionId, performance.now());
      tasks.delete(task);
      if (tasks.size === 0) this.#tasks.delete(versionId);
    });
    this.#tasks.set(versionId, tasks.add(task));
  }

  async settled(): Promise<void> {
    await Promise.all([this.#lastAdoption, ...[...this.#tasks.values()].flatMap((tasks) => [...tasks])]);
  }
}
