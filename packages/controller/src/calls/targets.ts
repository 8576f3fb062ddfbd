import { FwError, membersOf } from "@fireworks/core";
import { SYSTEM_NAMESPACE } from "../access.ts";
import type { Action, Catalog } from "../catalog.ts";
import {
  type Common,
  type Entities,
  type FullName,
  mergePairs,
  type Pair,
  packageOf,
  parseFullName,
  pathOf,
  valueIn,
} from "../entities/schemas.ts";

/** The actions that the controller itself carries out, by package. `cloudant` is OpenWhisk's name for the same. */
const BUILT_INS = new Map([
  ["alarms", ["alarm", "interval", "once"]],
  ["couchdb", ["changes", "read"]],
  ["cloudant", ["changes", "read"]],
  ["messaging", ["kafkaFeed"]],
]);

const AT_A_VERSION = /^(?<name>.+)@(?<version>\d+\.\d+\.\d+)$/;

/** The action that a name leads to. If it was reached through a binding, `name` is still the action's own. */
export type Target = Common & {
  binding: string | undefined;
  /** The package's parameters, with the binding's laid over them. */
  inherited: Pair[];
  /** Set where the caller has chosen the version, so that no other takes the call. */
  isPinned?: boolean;
} & ({ type: "function"; action: Action } | { type: "sequence"; components: FullName[] } | { type: "built-in" });

/** A built-in package or action. Every built-in action but `read` is a feed. */
function systemEntity(name: string): Common {
  const isFeed = name.includes("/") && !name.endsWith("/read");
  return {
    namespace: SYSTEM_NAMESPACE,
    name,
    version: "0.0.1",
    publish: true,
    parameters: [],
    updated: 0,
    annotations: isFeed ? [{ key: "feed", value: true }] : [],
  };
}

export const systemPackages = (): Common[] => [...BUILT_INS.keys()].map(systemEntity);

/** Another namespace's package is there only if it is shared. Whether a private one exists is not told. */
export function packageFor(catalog: Catalog, caller: string, name: FullName): Entities["package"] {
  if (name.namespace === caller) return catalog.entities.get("package", name);
  const found =
    name.namespace === SYSTEM_NAMESPACE && BUILT_INS.has(name.name)
      ? systemEntity(name.name)
      : catalog.entities.find("package", name);
  if (found?.publish && !("binding" in found && found.binding)) return found;
  throw forbidden(name);
}

/** The names of the package's own actions. */
export function actionsIn(catalog: Catalog, { namespace, name }: FullName): FullName[] {
  if (namespace === SYSTEM_NAMESPACE) {
    return (BUILT_INS.get(name) ?? []).map((action) => ({ namespace, name: `${name}/${action}` }));
  }
  return catalog.actionNames(namespace).filter((action) => action.name.startsWith(`${name}/`));
}

export function resolveTarget(catalog: Catalog, caller: string, asked: FullName): Target {
  const parentName = packageOf(asked);
  if (!parentName && asked.namespace !== caller) throw forbidden(asked);
  const parent = parentName && packageFor(catalog, caller, parentName);
  const source = parent?.binding && packageFor(catalog, caller, parent.binding);
  const name = source
    ? { namespace: source.namespace, name: source.name + asked.name.slice(asked.name.indexOf("/")) }
    : asked;
  const context = {
    binding: source && pathOf(parent),
    inherited: mergePairs(source?.parameters ?? [], parent?.parameters ?? []),
  };

  if (isBuiltIn(catalog, name)) return { ...systemEntity(name.name), ...context, type: "built-in" };
  const sequence = catalog.entities.find("sequence", name);
  if (sequence) return { ...sequence, ...context, type: "sequence" };
  return { ...name, ...context, ...fieldsOf(catalog.get(name)) };
}

function fieldsOf(action: Action) {
  const { publish, parameters, annotations } = action.definition;
  const { version, createdAt: updated } = action.release;
  return { type: "function", action, version: version.version, publish, parameters, annotations, updated } as const;
}

export const withAction = (target: Target, action: Action): Target => ({ ...target, ...fieldsOf(action) });

/** Reads `NAME@VERSION`. A name may have an "@" of its own, and an action that has the whole name comes first. */
export function withoutVersion(catalog: Catalog, asked: FullName): FullName & { version?: string | undefined } {
  const { name, version } = AT_A_VERSION.exec(asked.name)?.groups ?? {};
  if (!name || catalog.find(asked) || catalog.entities.find("sequence", asked)) return asked;
  return { namespace: asked.namespace, name, version };
}

/** With no version, it stays the live one. What is shared is shared only as it is live. */
export async function atVersion(
  catalog: Catalog,
  caller: string,
  live: Target,
  version: string | undefined,
): Promise<Target> {
  if (version === undefined) return live;
  if (live.namespace !== caller) throw forbidden(live);
  if (live.type === "function") return { ...withAction(live, await catalog.getVersion(live, version)), isPinned: true };
  if (version === live.version) return live;
  throw new FwError("NOT_FOUND", `"${live.name}" has no version ${version}.`, {
    remedy: "Only functions keep versions.",
  });
}

/** As `resolveTarget`, for a name that may end in a version. */
export async function resolveVersioned(catalog: Catalog, caller: string, asked: FullName): Promise<Target> {
  const { version, ...name } = withoutVersion(catalog, asked);
  return atVersion(catalog, caller, resolveTarget(catalog, caller, name), version);
}

/** Draws the version that takes one call. */
export function withShare(catalog: Catalog, target: Target): Target {
  const share = target.type === "function" && !target.isPinned ? catalog.shareOf(target) : undefined;
  return share && Math.random() * 100 < share.percent ? withAction(target, share.action) : target;
}

/** The name that `resolveTarget` leads from to this target again. */
export function askedNameOf({ namespace, name, binding }: FullName & { binding?: string | undefined }): FullName {
  if (!binding) return { namespace, name };
  return parseFullName(`/${binding}${name.slice(name.indexOf("/"))}`, namespace);
}

function isBuiltIn(catalog: Catalog, name: FullName): boolean {
  if (name.namespace !== SYSTEM_NAMESPACE) return false;
  return actionsIn(catalog, packageOf(name) ?? name).some((known) => known.name === name.name);
}

/** A sequence's actions in the order in which they run, however it nests. */
export function stepsOf(catalog: Catalog, caller: string, sequence: FullName & { components: FullName[] }): Target[] {
  const { sequenceSteps } = catalog.grantsOf(caller);
  const steps: Target[] = [];
  function add({ components }: { components: FullName[] }, within: string[]): void {
    for (const component of components) {
      const target = resolveTarget(catalog, caller, component);
      if (within.includes(pathOf(target))) {
        throw new FwError("BAD_REQUEST", `The sequence "${target.name}" would contain itself.`);
      }
      if (steps.length >= sequenceSteps || within.length > sequenceSteps) {
        throw new FwError("BAD_REQUEST", `A sequence may have ${sequenceSteps} steps.`, {
          remedy: "`fw namespace set` raises that.",
        });
      }
      if (target.type === "sequence") add(target, [...within, pathOf(target)]);
      else steps.push(target);
    }
  }
  add(sequence, [pathOf(sequence)]);
  return steps;
}

const forbidden = (name: FullName): FwError =>
  new FwError("FORBIDDEN", `/${pathOf(name)} is not in the key's namespace, or in a shared package.`);

/** With the annotation `final`, a caller may not override a bound parameter. `json` has the caller's own. */
export async function refuseFinalParameters(
  { annotations, inherited, parameters }: Target,
  json: string,
): Promise<void> {
  if (valueIn(annotations, "final") !== true) return;
  const bound = new Set([...inherited, ...parameters].map(({ key }) => key));
  const [fixed] = (await membersOf(json || "{}", (name) => bound.has(name))).keys();
  if (fixed === undefined) return;
  throw new FwError("BAD_REQUEST", `The parameter "${fixed}" is final, and a request may not set it.`);
}
