import { types } from "node:util";
import type { Style } from "@fireworks/core";
import { Refusal } from "./failures.ts";
import { declared } from "./recorder.ts";
import { isWebApp } from "./styles/http.ts";

const USUAL_NAMES = ["main", "handler", "lambda_handler"];
const APP_NAMES = ["app", "server", "fastify"];

export interface Handler {
  name: string;
  value: unknown;
  /** The `this` of a call. */
  owner: unknown;
}

type Exports = Record<string, unknown>;

const isUsable = (handler: Handler | undefined): handler is Handler =>
  typeof handler?.value === "function" || isWebApp(handler?.value);

/** Finds the entry by its name, or else by convention. A server's own `main` starts it, and is no handler. */
export function findHandler(exported: unknown, wanted: string | undefined, isServer: boolean): Handler | undefined {
  const exports = Object(exported) as Exports;
  const isModule = types.isModuleNamespaceObject(exports) || exports.__esModule === true;
  const fallback: Handler = { name: "default", value: isModule ? exports.default : exported, owner: undefined };
  const byName = (name: string) =>
    name === "default" && isUsable(fallback) ? fallback : lookUp(name, exports, fallback.value);
  if (wanted !== undefined) return byName(wanted);

  const names = typeof exported === "function" ? [] : Object.keys(exports).filter((name) => name !== "default");
  const all = names.map((name) => ({ name, value: exports[name], owner: exported })).filter(isUsable);
  const apps = [fallback, ...APP_NAMES.map((name) => all.find((found) => found.name === name)), ...all].filter(
    (found) => isWebApp(found?.value),
  );
  if (isServer) return apps[0];
  // An app may have a member of a usual name, as Koa's and Fastify's plugins add.
  if (apps[0] === fallback && !USUAL_NAMES.some((name) => Object.hasOwn(exports, name))) return fallback;
  return [...USUAL_NAMES.map(byName), fallback, all.length === 1 ? all[0] : apps[0]].find(isUsable);
}

/** An export comes first: an unexported function of the same name is often what the exported one wraps. */
function lookUp(dottedName: string, exports: Exports, defaultExport: unknown): Handler | undefined {
  const [first = "", ...rest] = dottedName.split(".");
  const local = Object.hasOwn(declared, first) ? { [first]: readDeclared(first) } : undefined;
  // Sloppy code and webpack bundles for OpenWhisk assign a global.
  const global = Object.getOwnPropertyDescriptor(globalThis, first)?.enumerable ? globalThis : undefined;
  for (const scope of [exports, defaultExport, local, global]) {
    let owner: unknown;
    let value: unknown = scope;
    for (const key of [first, ...rest]) [owner, value] = [value, (value as Exports | undefined)?.[key]];
    const found = { name: dottedName, value, owner: owner === local ? undefined : owner };
    if (isUsable(found) && !(first in Object.prototype)) return found;
  }
  return undefined;
}

function readDeclared(name: string): unknown {
  try {
    return declared[name]?.();
  } catch {
    // The file returned before it got to this declaration.
    return undefined;
  }
}

export function styleOf({ name, value }: Handler): Style {
  if (isWebApp(value) || name === "fetch") return "http";
  const ownName = name === "default" ? (value as { name: string }).name : name.split(".").at(-1);
  return ownName === "main" ? "openwhisk" : "lambda";
}

export function noHandler(entry: string, exported: unknown, wanted: string | undefined): Refusal {
  const names = Object.keys(Object(exported));
  const exportsText = names.length > 0 ? `It exports ${names.slice(0, 20).join(", ")}.` : "It exports nothing.";
  const sought = wanted
    ? `no function named ${wanted}`
    : `no handler. Looked for ${USUAL_NAMES.join(", ")}, a default export, a single exported function and a web server`;
  return new Refusal("NO_ENTRY", `${entry} has ${sought}. ${exportsText}`);
}
