import { randomUUID } from "node:crypto";
import {
  type BuildReport,
  type FunctionVersion,
  FwError,
  giveWay,
  type Limits,
  type Progress,
  type Reuse,
  stringifyOutline,
} from "@fireworks/core";
import type { Release, Store } from "@fireworks/store";
import type { ActionCode } from "./action-code.ts";
import { type ActionUpdate, defineAction, mergeAnnotations, toFunctionVersion } from "./action-definition.ts";
import { resolveTarget, stepsOf, type Target } from "./calls/targets.ts";
import { type Action, type Catalog, toAction } from "./catalog.ts";
import type { Changes } from "./changes.ts";
import type { InvokerLink } from "./cluster/invoker-link.ts";
import type { CodeQuota, VersionName } from "./code-quota.ts";
import { checkDomains } from "./domains.ts";
import { type FullName, nextPatch, parseFullName, updateCommon } from "./entities/schemas.ts";

export interface DeployChoices {
  overwrite: boolean;
  /** A function that is live just as it is described gets no new version. */
  unlessSame: boolean;
  /** Its build takes nothing from earlier ones. */
  reinstall: boolean;
}

export interface DeployerOptions {
  store: Store;
  catalog: Catalog;
  link: InvokerLink;
  changes: Changes;
  code: ActionCode;
  quota: CodeQuota;
  limits: Limits;
}

/** Changes which actions are live. A version goes live only once it has built. */
export class Deployer {
  readonly #store: Store;
  readonly #catalog: Catalog;
  readonly #link: InvokerLink;
  readonly #changes: Changes;
  readonly #code: ActionCode;
  readonly #quota: CodeQuota;
  readonly #limits: Limits;

  constructor({ store, catalog, link, changes, code, quota, limits }: DeployerOptions) {
    this.#store = store;
    this.#catalog = catalog;
    this.#link = link;
    this.#changes = changes;
    this.#code = code;
    this.#quota = quota;
    this.#limits = limits;
  }

  deploy(name: FullName, update: ActionUpdate, choices: DeployChoices, onProgress: Progress): Promise<Target> {
    return this.#changes.inTurn(name, async () => {
      this.#changes.checkName("action", name, choices.overwrite);
      const isSequence = update.exec ? update.exec.kind === "sequence" : this.#catalog.entities.find("sequence", name);
      if (isSequence) await this.#putSequence(name, update);
      else await this.#putFunction(name, update, choices, onProgress);
      return this.#resolve(name);
    });
  }

  async #putFunction(
    name: FullName,
    update: ActionUpdate,
    choices: DeployChoices,
    onProgress: Progress,
  ): Promise<void> {
    const old = this.#catalog.find(name);
    const number = versionNumber(update.version, await this.#store.releases.list(name.namespace, name.name));
    const newCode = await this.#code.ofUpdate(name.namespace, update.exec);
    const definition = defineAction(update, newCode, old?.definition, this.#limits);
    await giveWay();
    const namespaceCreatedAt = this.#catalog.createdAt(name.namespace);
    const identity = { ...name, namespaceCreatedAt, id: randomUUID(), version: number };
    const version = toFunctionVersion(identity, definition, this.#catalog.grantsOf(name.namespace).allow);
    checkDomains(this.#catalog, name, definition.options.domains);
    await giveWay();
    const text = stringifyOutline(definition);
    this.#catalog.admitGrowth(name.namespace, text.length - (old?.release.definition.length ?? 0));
    const isSame = text === old?.release.definition && String(version.allow) === String(old.release.version.allow);
    if (choices.unlessSame && isSame && !choices.reinstall) return;
    const keepsBundle = old && !newCode && !choices.reinstall && isBuiltAlike(version, old.release.version);
    const reuse = { bundleOf: keepsBundle ? old.release.version.id : undefined, reinstall: choices.reinstall };
    await this.#release(version, reuse, onProgress, (report) =>
      toAction({
        version,
        report: { ...report, warnings: [...report.warnings, ...warningsOn(version, report, update)] },
        definition: text,
        replaces: old?.release.version.id,
        createdAt: Date.now(),
      }),
    );
    await this.#changes.remove("sequence", name);
  }

  async #putSequence(name: FullName, update: ActionUpdate): Promise<void> {
    const old = this.#catalog.entities.find("sequence", name);
    const components = update.exec
      ? update.exec.components?.map((text) => parseFullName(text, name.namespace))
      : old?.components;
    if (!components?.length) throw new FwError("BAD_REQUEST", "A sequence needs exec.components.");
    const annotations = mergeAnnotations(update, old?.annotations, "sequence");
    const sequence = { ...updateCommon(name, update, old), annotations, components, parameters: [] };
    try {
      stepsOf(this.#catalog, name.namespace, sequence);
    } catch (thrown) {
      const error = FwError.from(thrown);
      if (error.code !== "NOT_FOUND") throw error;
      throw new FwError("BAD_REQUEST", `A step of the sequence is missing. ${error.message}`);
    }
    await this.#changes.put("sequence", sequence);
    await this.#removeFunction(name);
  }

  /** Goes to the version named, or else to the one that the live version replaced. */
  rollBack(name: FullName, to: string | undefined, onProgress: Progress): Promise<Target> {
    return this.#changes.inTurn(name, async () => {
      const live = this.#catalog.get(name);
      const kept = await this.#store.releases.list(name.namespace, name.name);
      const target = kept.find(({ version }) => (to ? version.version === to : version.id === live.release.replaces));
      if (!target) {
        const remedy = `Its versions are ${kept.map(({ version }) => version.version).join(", ")}.`;
        if (to) throw new FwError("NOT_FOUND", `"${name.name}" has no version ${to}.`, { remedy });
        throw new FwError("CONFLICT", `"${name.name}" has no earlier version.`, { remedy });
      }
      if (target.version.id !== live.release.version.id) {
        await this.#release(target.version, {}, onProgress, () => toAction(target));
      }
      return this.#resolve(name);
    });
  }

  remove(name: FullName): Promise<Target> {
    return this.#changes.inTurn(name, async () => {
      const removed = this.#resolve(name);
      if (removed.binding) throw new FwError("BAD_REQUEST", "An action cannot be deleted through a binding.");
      await this.#changes.remove("sequence", name);
      await this.#removeFunction(name);
      return removed;
    });
  }

  /** Has the invokers hold live functions to what their namespaces are granted now. */
  regrant(): Promise<void> {
    return this.#link.dispatcher.tellAll({ type: "regrant" });
  }

  async #removeFunction(name: FullName): Promise<void> {
    const live = this.#catalog.find(name);
    if (!live) return;
    const kept = await this.#store.releases.list(name.namespace, name.name);
    await this.#catalog.remove(name);
    await this.#changes.spread();
    for (const { version } of kept) await this.#retire(version);
  }

  #resolve(name: FullName): Target {
    return resolveTarget(this.#catalog, name.namespace, name);
  }

  /**
   * The steps of every deploy and rollback. Until the last one the old version serves, and nothing that fails changes
   * that. packages/invoker/src/preparer.ts is the invoker's side of the first two.
   */
  async #release(
    version: FunctionVersion,
    reuse: Reuse,
    onProgress: Progress,
    describe: (report: BuildReport) => Promise<Action>,
  ): Promise<void> {
    // A missing secret is cheaper to find now than after the build, or at the first call.
    const secretNames = version.secrets.map(({ name }) => name);
    await this.#store.secrets.reveal(version.namespace, secretNames);

    let replaced: FunctionVersion | undefined;
    let crowdedOut: VersionName[];
    try {
      const invokerId = await this.#link.deploys.build(version, reuse, onProgress);
      crowdedOut = await this.#quota.admit(version);
      const report = await this.#link.deploys.snapshot(version, invokerId, onProgress);
      replaced = await this.#goLive(await describe(report));
    } catch (error) {
      // The invoker may hold its code or its snapshot, or may still be making them.
      await this.#retire(version);
      throw error;
    }
    await this.#link.dispatcher.tellAll({ type: "adopt", versionId: version.id });
    await this.#changes.spread();
    if (replaced && replaced.id !== version.id) await this.#retireOlder(version, replaced);
    await this.#quota.drop(crowdedOut);
  }

  /** Returns the version that was live until now. */
  async #goLive(action: Action): Promise<FunctionVersion | undefined> {
    const replaced = this.#catalog.find(action.release.version);
    await this.#catalog.makeLive(action);
    return replaced?.release.version;
  }

  /** The version that was live keeps its snapshot, so that a rollback builds nothing. */
  async #retireOlder(live: FunctionVersion, replaced: FunctionVersion): Promise<void> {
    await this.#retire(replaced, true);
    await giveWay();
    for (const { version } of await this.#store.releases.list(live.namespace, live.name)) {
      if (version.id !== live.id && version.id !== replaced.id) await this.#retire(version);
    }
  }

  #retire({ id: versionId }: FunctionVersion, keepsSnapshot = false): Promise<void> {
    return this.#link.dispatcher.tellAll({ type: "retire", versionId, keepsSnapshot });
  }
}

/** Whether two versions of the same source have the same entry, and ask the same of their builds. */
function isBuiltAlike(one: FunctionVersion, other: FunctionVersion): boolean {
  const asked = ({ runtime, handler, build }: FunctionVersion): string =>
    JSON.stringify([runtime, handler, build?.command, build?.apt ?? []]);
  return asked(one) === asked(other);
}

/** Counts on from the newest version, not the live one, so that a number never names two versions after a rollback. */
function versionNumber(asked: string | undefined, kept: Release[]): string {
  if (asked) return asked;
  const taken = kept.map(({ version }) => version.version);
  let next = nextPatch(taken[0] ?? "0.0.0");
  while (taken.includes(next)) next = nextPatch(next);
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
