/**
 * Decides which of a function's versions take its calls. A version is made ready first, while the old ones serve, and
 * nothing that fails there changes them. packages/invoker/src/preparer.ts is the invoker's side of that.
 */
import {
  type BuildReport,
  type FunctionVersion,
  FwError,
  giveWay,
  type InvokerReport,
  OPERATOR_NAMESPACE,
  type Progress,
  type Reuse,
} from "@fireworks/core";
import type { Rollout, Store } from "@fireworks/store";
import type { Action, Catalog } from "./catalog.ts";
import type { Changes } from "./changes.ts";
import type { InvokerLink } from "./cluster/invoker-link.ts";
import type { CodeQuota, VersionName } from "./code-quota.ts";
import type { FullName } from "./entities/schemas.ts";

const OTHERS_STAGE = "ready the other invokers";

export interface ReleaserOptions {
  store: Store;
  catalog: Catalog;
  link: InvokerLink;
  changes: Changes;
  quota: CodeQuota;
  readyInvokers(): InvokerReport[];
}

export interface Candidate {
  version: FunctionVersion;
  reuse?: Reuse;
  /** Gives what is stored, once the version has its snapshot. */
  describe(report: BuildReport): Promise<Action>;
  /** For a rollback, which one broken invoker must not hold back. */
  isUrgent?: boolean;
  onProgress: Progress;
}

/** Its callers hold the function's turn, of `Changes.inTurn`. */
export class Releaser {
  readonly #options: ReleaserOptions;

  constructor(options: ReleaserOptions) {
    this.#options = options;
  }

  /** Gives the version all of the calls. */
  async makeLive(candidate: Candidate): Promise<void> {
    const { catalog, quota } = this.#options;
    const { version } = candidate;
    const { action, crowdedOut } = await this.#prepare(candidate, "all");
    const replaced = catalog.find(version)?.release.version;
    // The share ends first. A crash in between then leaves the old version with all calls, and not a stale share.
    const { stagedId } = this.#rolloutOf(version);
    await this.#orRetire(version, async () => {
      await this.#setRollout(version, { stagedId: stagedId === version.id ? undefined : stagedId });
      await catalog.makeLive(action);
    });
    await this.#adopt(version);
    if (replaced) await this.#retireUnused(version, replaced.id);
    await quota.drop(crowdedOut);
  }

  /** Keeps the version, and gives it no calls but those that ask for it. */
  async stage(candidate: Candidate): Promise<Action> {
    const { store, catalog, changes, quota } = this.#options;
    const { version } = candidate;
    const { action, crowdedOut } = await this.#prepare(candidate, "none");
    const live = catalog.get(version).release;
    const { share } = this.#rolloutOf(version);
    const spared = [live.version.id, live.replaces, share?.versionId].filter((id) => id !== undefined);
    await this.#orRetire(version, () => store.releases.add(action.release, spared));
    await this.#setRollout(version, { stagedId: version.id, share });
    await changes.spread();
    await this.#retireUnused(version);
    await quota.drop(crowdedOut);
    return action;
  }

  /** Gives the version so many of every hundred calls, in place of any other that has a share. */
  async share(candidate: Candidate, percent: number): Promise<void> {
    const { version } = candidate;
    const { stagedId, share } = this.#rolloutOf(version);
    if (share?.versionId !== version.id) await this.#prepare(candidate, "some");
    await this.#setRollout(version, { stagedId, share: { versionId: version.id, percent } });
    await this.#adopt(version);
    await this.#retireUnused(version);
  }

  /** Gives all calls back to the live version. */
  async endShare(name: FullName): Promise<void> {
    const { stagedId, share } = this.#rolloutOf(name);
    if (!share) return;
    await this.#setRollout(name, { stagedId });
    await this.#options.changes.spread();
    await this.#retire(share.versionId, share.versionId === stagedId);
  }

  /** Does nothing if there is no such function. */
  async remove(name: FullName): Promise<void> {
    const { store, catalog, changes } = this.#options;
    if (!catalog.find(name)) return;
    const kept = await store.releases.list(name.namespace, name.name);
    await this.#setRollout(name, {});
    await catalog.remove(name);
    await changes.spread();
    for (const { version } of kept) await this.#retire(version.id);
  }

  async #prepare(
    candidate: Candidate,
    calls: "all" | "some" | "none",
  ): Promise<{ action: Action; crowdedOut: VersionName[] }> {
    const { store, catalog, link, quota } = this.#options;
    const { version, reuse = {}, describe, onProgress } = candidate;
    // A missing secret is cheaper to find now than after the build, or at the first call.
    const secretNames = version.secrets.map(({ name }) => name);
    await store.secrets.reveal(version.namespace, secretNames);
    return this.#orRetire(version, async () => {
      const invokerId = await link.deploys.build(version, reuse, onProgress);
      const crowdedOut = await quota.admit(version, calls === "all");
      const report = await link.deploys.snapshot(version, invokerId, onProgress);
      // A new function has no calls yet, so the others can make it ready in the background.
      if (calls !== "none" && catalog.find(version)) await this.#readyOthers(candidate, invokerId);
      return { action: await describe(report), crowdedOut };
    });
  }

  /** If `step` fails, invokers may hold the version's code or its snapshot, or may still be making them. */
  async #orRetire<Result>(version: FunctionVersion, step: () => Promise<Result>): Promise<Result> {
    try {
      return await step();
    } catch (error) {
      if (this.#rolloutOf(version).share?.versionId !== version.id) await this.#retire(version.id);
      throw error;
    }
  }

  async #readyOthers({ version, isUrgent, onProgress }: Candidate, builtOn: string): Promise<void> {
    const { link, readyInvokers } = this.#options;
    const mayRunIt = ({ takesTenants }: InvokerReport): boolean =>
      takesTenants || version.namespace === OPERATOR_NAMESPACE;
    const others = readyInvokers().filter((invoker) => invoker.id !== builtOn && mayRunIt(invoker));
    if (others.length === 0) return;

    async function makeReady({ id }: InvokerReport): Promise<void> {
      try {
        await link.deploys.snapshot(version, id, () => {});
      } catch (thrown) {
        const { code, message, remedy } = FwError.from(thrown);
        const problem = `On the invoker ${id}: ${message}`;
        // One that has left takes no calls, and makes the version ready when it is back.
        const hasLeft = !readyInvokers().some((invoker) => invoker.id === id);
        if (isUrgent || hasLeft) onProgress({ type: "output", lines: [problem] });
        else throw new FwError(code, problem, { remedy });
      }
    }
    const began = performance.now();
    onProgress({ type: "progress", stage: OTHERS_STAGE });
    await Promise.all(others.map(makeReady));
    onProgress({ type: "progress", stage: OTHERS_STAGE, ms: Math.round(performance.now() - began) });
  }

  #rolloutOf({ namespace, name }: FullName): Rollout {
    return this.#options.catalog.entities.find("rollout", { namespace, name }) ?? { namespace, name };
  }

  async #setRollout({ namespace, name }: FullName, fields: Pick<Rollout, "stagedId" | "share">): Promise<void> {
    const { catalog } = this.#options;
    if (fields.stagedId || fields.share) await catalog.putEntity("rollout", { namespace, name, ...fields });
    else if (catalog.entities.find("rollout", { namespace, name }))
      await catalog.removeEntity("rollout", { namespace, name });
  }

  async #adopt({ id: versionId }: FunctionVersion): Promise<void> {
    await this.#options.link.dispatcher.tellAll({ type: "adopt", versionId });
    await this.#options.changes.spread();
  }

  /** The version that was live before keeps its snapshot, so that a rollback builds nothing. The staged one is left be. */
  async #retireUnused(name: FullName, replacedId?: string): Promise<void> {
    const { store, catalog } = this.#options;
    const live = catalog.get(name).release;
    const { stagedId, share } = this.#rolloutOf(name);
    if (replacedId) await this.#retire(replacedId, true);
    await giveWay();
    for (const { version } of await store.releases.list(name.namespace, name.name)) {
      if ([live.version.id, stagedId, share?.versionId, replacedId].includes(version.id)) continue;
      await this.#retire(version.id, replacedId === undefined && version.id === live.replaces);
    }
  }

  #retire(versionId: string, keepsSnapshot = false): Promise<void> {
    return this.#options.link.dispatcher.tellAll({ type: "retire", versionId, keepsSnapshot });
  }
}
