import { FwError, membersOf } from "@fireworks/core";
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

export const SYSTEM_NAMESPACE = "whisk.system";

/** The actions that the controller itself carries out, by package. `cloudant` is OpenWhisk's name for the same. */
const BUILT_INS = new Map([
  ["alarms", ["alarm", "interval", "once"]],
  ["couchdb", ["changes", "read"]],
  ["cloudant", ["changes", "read"]],
]);

/** The action that a name leads to. If it was reached through a binding, `name` is still the action's own. */
export type Target = Common & {
  binding: string | undefined;
  /** The package's parameters, with the binding's laid over them. */
  inherited: Pair[];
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
  const action = catalog.get(name);
  const { publish, parameters, annotations } = action.definition;
  const { version, createdAt: updated } = action.release;
  return {
    ...name,
    ...context,
    type: "function",
    action,
    version: version.version,
    publish,
    parameters,
    annotations,
    updated,
  };
}

/** The name that `resolveTarget` leads from to this target again. */
export function askedNameOf({ namespace, name, binding }: Target): FullName {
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
