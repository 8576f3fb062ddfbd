import { randomUUID } from "node:crypto";
import { type BuildReport, type FunctionVersion, FwError } from "@fireworks/core";
import type { Release, Store } from "@fireworks/store";
import { storeCode } from "./action-code.ts";
import { type ActionUpdate, defineAction, toFunctionVersion } from "./action-definition.ts";
import { type Action, type ActionName, type Catalog, pathOf, toAction } from "./catalog.ts";
import type { InvokerLink, Progress } from "./cluster/invoker-link.ts";
import type { Roster } from "./cluster/roster.ts";

/** Changes that may run or wait at once. Each holds its request in memory. */
export const MAX_OPEN_CHANGES = 64;

/** Changes what is live. A version goes live only once it has built; changes to one name run in order of arrival. */
export class Deployer {
  readonly #store: Store;
  readonly #catalog: Catalog;
  readonly #link: InvokerLink;
  readonly #roster: Roster;
  readonly #lastChange = new Map<string, Promise<unknown>>();
  #openChanges = 0;

  constructor(store: Store, catalog: Catalog, link: InvokerLink, roster: Roster) {
    this.#roster = roster;
    this.#store = store;
    this.#catalog = catalog;
    this.#link = link;
  }

  deploy(name: ActionName, update: ActionUpdate, overwrite: boolean, onProgress: Progress): Promise<Action> {
    return this.#inTurn(name, async () => {
      const old = this.#catalog.find(name);
      if (old && !overwrite) throw new FwError("CONFLICT", `The action "${name.name}" already exists.`);
      const number = versionNumber(update.version, await this.#store.releases.list(name.namespace, name.name));
      const definition = defineAction(update, await storeCode(this.#store.code, update.exec), old?.definition);
      const version = toFunctionVersion({ ...name, id: randomUUID(), version: number }, definition);
      return this.#switchTo(version, onProgress, (report) =>
        toAction({
          version,
          report: { ...report, warnings: [...report.warnings, ...warningsOn(version, report, update)] },
          definition: JSON.stringify(definition),
          replaces: old?.release.version.id,
          createdAt: Date.now(),
        }),
      );
    });
  }

  /** Goes to the version named, or else to the one that the live version replaced. */
  rollBack(name: ActionName, to: string | undefined, onProgress: Progress): Promise<Action> {
    return this.#inTurn(name, async () => {
      const live = this.#catalog.get(name);
      const kept = await this.#store.releases.list(name.namespace, name.name);
      const target = kept.find(({ version }) => (to ? version.version === to : version.id === live.release.replaces));
      if (!target) {
        throw new FwError(
          to ? "NOT_FOUND" : "CONFLICT",
          `"${name.name}" has no ${to ? `version ${to}` : "earlier version"}.`,
          {
            remedy: `Its versions are ${kept.map(({ version }) => version.version).join(", ")}.`,
          },
        );
      }
      if (target.version.id === live.release.version.id) return live;
      return this.#switchTo(target.version, onProgress, () => toAction(target));
    });
  }

  remove(name: ActionName): Promise<Action> {
    return this.#inTurn(name, async () => {
      const live = this.#catalog.get(name);
      await this.#catalog.remove(name);
      await this.#roster.spreadChange();
      await this.#retire(live.release.version);
      return live;
    });
  }

  /** Resolves when every change begun so far has ended. */
  async settled(): Promise<void> {
    await Promise.all(this.#lastChange.values());
  }

  async #switchTo(version: FunctionVersion, onProgress: Progress, finish: (report: BuildReport) => Action) {
    // A missing secret is cheaper to find now than after the build, or at the first call.
    await this.#store.secrets.reveal(
      version.namespace,
      version.secrets.map(({ name }) => name),
    );
    let action: Action;
    let old: Action | undefined;
    try {
      action = finish(await this.#link.build(version, onProgress));
      old = this.#catalog.find(version);
      await this.#catalog.makeLive(action);
    } catch (error) {
      // The build may have left a snapshot, or may still be running.
      await this.#retire(version);
      throw error;
    }
    await this.#link.tellAll({ type: "adopt", versionId: version.id });
    await this.#roster.spreadChange();
    if (old && old.release.version.id !== version.id) await this.#retire(old.release.version);
    return action;
  }

  #retire({ id: versionId }: FunctionVersion): Promise<void> {
    return this.#link.tellAll({ type: "retire", versionId });
  }

  async #inTurn<Result>(name: ActionName, change: () => Promise<Result>): Promise<Result> {
    if (this.#openChanges >= MAX_OPEN_CHANGES) {
      throw new FwError("OVERLOADED", `${MAX_OPEN_CHANGES} deploys are already under way.`);
    }
    const path = pathOf(name);
    const result = (this.#lastChange.get(path) ?? Promise.resolve()).then(() => this.#catalog.refresh()).then(change);
    const ended = result.catch(() => {});
    this.#lastChange.set(path, ended);
    this.#openChanges++;
    try {
      return await result;
    } finally {
      this.#openChanges--;
      if (this.#lastChange.get(path) === ended) this.#lastChange.delete(path);
    }
  }
}

/** Counts on from the newest version, not the live one, so that a number never names two versions after a rollback. */
function versionNumber(asked: string | undefined, kept: Release[]): string {
  const taken = kept.map(({ version }) => version.version);
  if (asked) return asked;
  let next = taken[0] ?? "0.0.0";
  do next = next.replace(/\d+$/, (patch) => String(Number(patch) + 1));
  while (taken.includes(next));
  return next;
}

function warningsOn(version: FunctionVersion, report: BuildReport, update: ActionUpdate): string[] {
  const warnings = [];
  if (report.style === "http" && version.parameters !== "{}") {
    warnings.push("A web app does not receive bound parameters. Pass the values with --env.");
  }
  if (update.limits?.memory && update.limits.memory < version.size.memoryMb) {
    warnings.push(`Memory is raised to ${version.size.memoryMb} MB, the least that a guest needs.`);
  }
  return warnings;
}
