import { randomUUID } from "node:crypto";
import {
  type BuildReport,
  type FunctionVersion,
  FwError,
  giveWay,
  type Limits,
  type Progress,
  stringifyOutline,
} from "@fireworks/core";
import type { Release, Store } from "@fireworks/store";
import { type Access, requireFunction, requireScope, requireTrusted } from "./access.ts";
import type { ActionCode } from "./action-code.ts";
import {
  type ActionDefinition,
  type ActionUpdate,
  defineAction,
  mergeAnnotations,
  toFunctionVersion,
} from "./action-definition.ts";
import { resolveTarget, stepsOf, type Target, withAction } from "./calls/targets.ts";
import { type Action, type Catalog, toAction } from "./catalog.ts";
import type { Changes } from "./changes.ts";
import type { InvokerLink } from "./cluster/invoker-link.ts";
import { checkDomains } from "./domains.ts";
import { type FullName, nextPatch, parseFullName, updateCommon, valueIn } from "./entities/schemas.ts";
import { describeChanges, requireSameInterface } from "./function-settings.ts";
import type { Candidate, Releaser } from "./releaser.ts";

export interface DeployChoices {
  overwrite: boolean;
  /** A function that is live just as it is described gets no new version. */
  unlessSame: boolean;
  /** Its build takes nothing from earlier ones. */
  reinstall: boolean;
  /** Without it the new version is kept, and the live one stays. */
  promote: boolean;
  by: Access;
}

export interface DeployerOptions {
  store: Store;
  catalog: Catalog;
  link: InvokerLink;
  changes: Changes;
  code: ActionCode;
  releaser: Releaser;
  limits: Limits;
}

/** Turns what a user asks for into versions and sequences. Each change returns the action as it has made it. */
export class Deployer {
  readonly #store: Store;
  readonly #catalog: Catalog;
  readonly #link: InvokerLink;
  readonly #changes: Changes;
  readonly #code: ActionCode;
  readonly #releaser: Releaser;
  readonly #limits: Limits;

  constructor({ store, catalog, link, changes, code, releaser, limits }: DeployerOptions) {
    this.#store = store;
    this.#catalog = catalog;
    this.#link = link;
    this.#changes = changes;
    this.#code = code;
    this.#releaser = releaser;
    this.#limits = limits;
  }

  deploy(name: FullName, update: ActionUpdate, choices: DeployChoices, onProgress: Progress): Promise<Target> {
    return this.#changes.inTurn(name, async () => {
      this.#changes.checkName("action", name, choices.overwrite);
      const isSequence = update.exec ? update.exec.kind === "sequence" : this.#catalog.entities.find("sequence", name);
      return isSequence
        ? this.#putSequence(name, update, choices)
        : this.#putFunction(name, update, choices, onProgress);
    });
  }

  /** `updateOf` is given the live definition when it is this change's turn, so that no other change is lost. */
  reconfigure(
    name: FullName,
    updateOf: (live: ActionDefinition) => ActionUpdate,
    { promote, by }: Pick<DeployChoices, "promote" | "by">,
    onProgress: Progress,
  ): Promise<Target> {
    return this.#changes.inTurn(name, async () => {
      const update = updateOf(this.#catalog.get(name).definition);
      const choices = { overwrite: true, unlessSame: true, reinstall: false, promote, by };
      return this.#putFunction(name, update, choices, onProgress);
    });
  }

  async #putFunction(
    name: FullName,
    update: ActionUpdate,
    choices: DeployChoices,
    onProgress: Progress,
  ): Promise<Target> {
    const old = this.#catalog.find(name);
    if (!old && !choices.promote) {
      throw new FwError("CONFLICT", `"${name.name}" has no live version that could go on serving.`, {
        remedy: "Deploy the first version without --no-promote.",
      });
    }
    const number = versionNumber(update.version, await this.#store.releases.list(name.namespace, name.name));
    const newCode = await this.#code.ofUpdate(name.namespace, update.exec);
    const definition = defineAction(update, newCode, old?.definition, this.#limits);
    // Such a function is given the namespace's own key, which it could hand to whoever wrote it.
    if (valueIn(definition.annotations, "provide-api-key")) requireScope(choices.by, "owner");
    await giveWay();
    const namespaceCreatedAt = this.#catalog.createdAt(name.namespace);
    const identity = { ...name, namespaceCreatedAt, id: randomUUID(), version: number };
    const version = toFunctionVersion(identity, definition, this.#catalog.grantsOf(name.namespace).allow);
    checkDomains(this.#catalog, name, definition.options.domains);
    await giveWay();
    const text = stringifyOutline(definition);
    this.#catalog.admitGrowth(name.namespace, text.length - (old?.release.definition.length ?? 0));
    const isSame = text === old?.release.definition && String(version.allow) === String(old.release.version.allow);
    if (choices.unlessSame && isSame && !choices.reinstall) return this.#resolve(name);

    const keepsBundle = old && !newCode && !choices.reinstall && isBuiltAlike(version, old.release.version);
    const candidate: Candidate = {
      version,
      reuse: { bundleOf: keepsBundle ? old.release.version.id : undefined, reinstall: choices.reinstall },
      onProgress,
      describe: (report) =>
        toAction({
          version,
          report: { ...report, warnings: [...report.warnings, ...warningsOn(version, report, update)] },
          definition: text,
          replaces: old?.release.version.id,
          deployedBy: choices.by.keyId,
          createdAt: Date.now(),
        }),
    };
    this.#tellChanges(name, definition, choices.promote, onProgress);
    if (!choices.promote) {
      return withAction(this.#resolve(name), await this.#releaser.stage(candidate));
    }
    await this.#releaser.makeLive(candidate);
    await this.#changes.remove("sequence", name);
    return this.#resolve(name);
  }

  async #putSequence(name: FullName, update: ActionUpdate, { promote, by }: DeployChoices): Promise<Target> {
    if (!promote) throw new FwError("BAD_REQUEST", "A sequence keeps no versions, so it is always promoted.");
    // A sequence would let the key call other functions.
    requireFunction(by, undefined);
    const old = this.#catalog.entities.find("sequence", name);
    const components = update.exec
      ? update.exec.components?.map((text) => parseFullName(text, name.namespace))
      : old?.components;
    if (!components?.length) throw new FwError("BAD_REQUEST", "A sequence needs exec.components.");
    for (const component of components) requireTrusted(by, component);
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
    await this.#releaser.remove(name);
    return this.#resolve(name);
  }

  /** Gives a kept version so many of every hundred calls. */
  promote(name: FullName, number: string, percent: number, onProgress: Progress): Promise<Target> {
    return this.#changes.inTurn(name, async () => {
      const live = this.#catalog.get(name);
      const action = await this.#catalog.getVersion(name, number);
      const { version } = action.release;
      if (isSameVersion(action, live)) {
        if (percent < 100) throw new FwError("CONFLICT", `${number} is live, and takes what no other version does.`);
        await this.#releaser.endShare(name);
      } else if (percent === 100) {
        const release = { ...action.release, replaces: live.release.version.id };
        await this.#goTo({ ...action, release }, false, onProgress);
      } else if (percent > 0) {
        requireSameInterface(live, action);
        await this.#releaser.share({ version, describe: async () => action, onProgress }, percent);
      } else if (this.#catalog.shareOf(name)?.action.release.version.id === version.id) {
        await this.#releaser.endShare(name);
      }
      return withAction(this.#resolve(name), action);
    });
  }

  /** Goes to the version named. With none, it ends a share, or else goes to the version that the live one replaced. */
  rollBack(name: FullName, to: string | undefined, onProgress: Progress): Promise<Target> {
    return this.#changes.inTurn(name, async () => {
      const live = this.#catalog.get(name);
      const usual = (): Action | Promise<Action> => (this.#catalog.shareOf(name) ? live : this.#replacedBy(live));
      const action = await (to ? this.#catalog.getVersion(name, to) : usual());
      if (isSameVersion(action, live)) await this.#releaser.endShare(name);
      else await this.#goTo(action, true, onProgress);
      return this.#resolve(name);
    });
  }

  async #replacedBy({ release: { version: live, replaces } }: Action): Promise<Action> {
    const kept = await this.#store.releases.list(live.namespace, live.name);
    const release = kept.find(({ version }) => version.id === replaces);
    if (release) return toAction(release);
    const remedy = `Its versions are ${kept.map(({ version }) => version.version).join(", ")}.`;
    throw new FwError("CONFLICT", `"${live.name}" has no earlier version.`, { remedy });
  }

  async #goTo(action: Action, isUrgent: boolean, onProgress: Progress): Promise<void> {
    const { version } = action.release;
    // Another function may have taken one of its domains since it was deployed.
    if (!isUrgent) checkDomains(this.#catalog, version, action.definition.options.domains);
    this.#tellChanges(version, action.definition, true, onProgress);
    await this.#releaser.makeLive({ version, describe: async () => action, isUrgent, onProgress });
  }

  #tellChanges(name: FullName, definition: ActionDefinition, goesLive: boolean, onProgress: Progress): void {
    const live = this.#catalog.find(name);
    const changes = live ? describeChanges(live.definition, definition) : [];
    const share = goesLive ? this.#catalog.shareOf(name) : undefined;
    if (share) changes.push(`the share of ${share.percent}% for ${share.action.release.version.version} ends`);
    if (changes.length > 0) onProgress({ type: "output", lines: changes.map((change) => `${name.name}: ${change}`) });
  }

  remove(name: FullName): Promise<Target> {
    return this.#changes.inTurn(name, async () => {
      const removed = this.#resolve(name);
      if (removed.binding) throw new FwError("BAD_REQUEST", "An action cannot be deleted through a binding.");
      await this.#changes.remove("sequence", name);
      await this.#releaser.remove(name);
      return removed;
    });
  }

  /** Has the invokers hold live functions to what their namespaces are granted now. */
  regrant(): Promise<void> {
    return this.#link.dispatcher.tellAll({ type: "regrant" });
  }

  #resolve(name: FullName): Target {
    return resolveTarget(this.#catalog, name.namespace, name);
  }
}

const isSameVersion = (one: Action, other: Action): boolean => one.release.version.id === other.release.version.id;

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
