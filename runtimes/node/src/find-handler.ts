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

export interface Search {
  name: string | undefined;
  style: Style | undefined;
  /** A server's own `main` starts it, and is no handler. */
  isServer: boolean;
}

/**
 * Finds the entry by its name, or else by convention. Exports come before unexported functions, which are often what
 * an export wraps, as in `export default withAuth(handler)`.
 */
export function findHandler(exported: unknown, { name, style, isServer }: Search): Handler | undefined {
  const exports = Object(exported) as Exports;
  const isModule = types.isModuleNamespaceObject(exports) || exports.__esModule === true;
  const fallback: Handler = { name: "default", value: isModule ? exports.default : exported, owner: undefined };
  const exportedAs = (name: string) => lookUp(name, exports) ?? lookUp(name, fallback.value);
  const byName = (name: string) => exportedAs(name) ?? unexported(name);
  if (name !== undefined) return name === "default" && isUsable(fallback) ? fallback : byName(name);

  const names = typeof exported === "function" ? [] : Object.keys(exports).filter((name) => name !== "default");
  const all = names.map(exportedAs).filter(isUsable);
  const app = [fallback, ...APP_NAMES.map(exportedAs), ...all].find((found) => isWebApp(found?.value));
  if (isServer) return app;
  return [
    style === "openwhisk" ? byName("main") : undefined,
    ...USUAL_NAMES.map(exportedAs),
    fallback,
    unexported("main"),
    all.length === 1 ? all[0] : app,
    ...USUAL_NAMES.map(unexported),
  ].find(isUsable);
}

function lookUp(dottedName: string, scope: unknown): Handler | undefined {
  let found: Handler = { name: dottedName, value: scope, owner: undefined };
  for (const key of dottedName.split(".")) {
    if (key in Object.prototype) return undefined;
    found = { name: dottedName, value: (found.value as Exports | undefined)?.[key], owner: found.value };
  }
  return isUsable(found) ? found : undefined;
}

function unexported(dottedName: string): Handler | undefined {
  const [first = ""] = dottedName.split(".");
  // Sloppy code and webpack bundles for OpenWhisk assign a global.
  const value = readDeclared(first) ?? Object.getOwnPropertyDescriptor(globalThis, first)?.value;
  const found = lookUp(dottedName, { [first]: value });
  return found && first === dottedName ? { ...found, owner: undefined } : found;
}

function readDeclared(name: string): unknown {
  try {
    return declared[name]?.();
  } catch {
    // The name is declared, but its line has not run, so there is no such handler yet.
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
