/** Tells Node's and the agent's own functions and objects from those that a function brings. */
import { builtinModules } from "node:module";
import { types } from "node:util";
import { type Callable, scriptTextOf } from "../natives.ts";

export type Author = "function" | "node" | "agent" | "native";

const agentsText = scriptTextOf(authorOf);
let nodesTexts: Set<unknown> | undefined;
let platformsObjects: WeakSet<object> | undefined;

export function authorOf(target: Callable): Author {
  const text = scriptTextOf(target);
  if (text === undefined) return "native";
  if (text === agentsText) return "agent";
  // Node has no other way to list the text of its own modules.
  nodesTexts ??= new Set(Object.values((process as unknown as { binding(name: string): object }).binding("natives")));
  return nodesTexts.has(text) ? "node" : "function";
}

/** The global object, and each of Node's modules that has been loaded. */
export function platformsRoots(): object[] {
  const loaded = new Set((process as unknown as { moduleLoadList: string[] }).moduleLoadList);
  const names = builtinModules.filter((name) => loaded.has(`NativeModule ${name}`));
  return [globalThis, process, ...names.map((name) => process.getBuiltinModule(name) as object)];
}

/** Notes all that those roots lead to. It must first be called before any of the function's code has run. */
export function objectsOfPlatform(): WeakSet<object> {
  if (platformsObjects) return platformsObjects;
  const found = new Set<object>(platformsRoots());
  for (const object of found) {
    if (types.isProxy(object) || ArrayBuffer.isView(object)) continue;
    const reached: unknown[] = [Object.getPrototypeOf(object)];
    for (const key of Reflect.ownKeys(object)) {
      const { value, get, set } = Reflect.getOwnPropertyDescriptor(object, key) ?? {};
      reached.push(value, get, set);
    }
    for (const value of reached) if (isObject(value)) found.add(value);
  }
  platformsObjects = new WeakSet(found);
  return platformsObjects;
}

export function isObject(value: unknown): value is object {
  return typeof value === "function" || (typeof value === "object" && value !== null);
}
