import path from "node:path";
import { FwError, type Runtime } from "@fireworks/core";
import { readPackageJson } from "../node/project-config.ts";
import { isScript, resolveFile, SCRIPT_EXTENSIONS } from "../node/resolve.ts";
import type { FunctionFolder } from "./function-folder.ts";

export interface Entry {
  entry: string;
  handler?: string;
}

interface Conventions {
  isSource(file: string): boolean;
  /** The file that the module part of a `module.export` handler names. */
  moduleFile(folder: FunctionFolder, parts: string[]): string | undefined;
  usualEntry(folder: FunctionFolder, sources: string[]): string | undefined;
  lookedFor: string;
}

const MAX_LISTED_FILES = 5;
const NODE_STEMS = ["index", "main", "app", "handler", "server"];
const PYTHON_FILES = ["__main__.py", "main.py", "app.py", "lambda_function.py", "handler.py", "__init__.py"];

const CONVENTIONS: Record<Runtime, Conventions> = {
  nodejs: {
    isSource: isScript,
    moduleFile: (folder, parts) => resolveScript(folder, parts.join(".")),
    usualEntry(folder, sources) {
      const { main, scripts } = readPackageJson(folder, ".") ?? {};
      const started = scripts?.start?.match(/^(?:node|tsx|ts-node) (?:-\S+ )*(\S+)$/)?.[1];
      const names = NODE_STEMS.flatMap((stem) => SCRIPT_EXTENSIONS.map((extension) => stem + extension));
      return resolveScript(folder, main) ?? resolveScript(folder, started) ?? firstNamed(folder, sources, names);
    },
    lookedFor: `package.json's "main", a .js, .mjs, .cjs or .ts file named ${NODE_STEMS.join(", ")}`,
  },
  python: {
    isSource: (file) => /\.py$/i.test(file),
    moduleFile: (folder, parts) => folder.locateFirst([`${parts.join("/")}.py`, `${parts.join("/")}/__init__.py`]),
    usualEntry: (folder, sources) =>
      firstNamed(folder, sources, PYTHON_FILES) ?? only(sources.filter((file) => /^[^/]+\/__init__\.py$/.test(file))),
    lookedFor: `${PYTHON_FILES.join(", ")}, a single package`,
  },
};

/** The file to load: the one that was chosen, or that the handler names, or else the one that conventions point to. */
export function findEntry(folder: FunctionFolder, runtime: Runtime, entryFile?: string, handler?: string): Entry {
  const conventions = CONVENTIONS[runtime];
  const chosen = entryFile === undefined ? undefined : folder.locate(entryFile);
  if (entryFile !== undefined && !chosen) {
    throw new FwError("NO_ENTRY", `The entry file ${entryFile} is not in the function's folder.`);
  }
  const named = handler === undefined ? undefined : splitHandler(folder, conventions, handler);
  if (named && (!chosen || chosen === named.entry)) return named;

  const entry = chosen ?? discover(folder, conventions, handler);
  return handler === undefined ? { entry } : { entry, handler };
}

/** Reads `a.b.c` as a file and an export. The longest leading part that names a file is taken for the file. */
function splitHandler(folder: FunctionFolder, conventions: Conventions, handler: string): Entry | undefined {
  const file = conventions.isSource(handler) ? folder.locate(handler) : undefined;
  if (file) return { entry: file };
  const parts = handler.replace(/^\.\//, "").split(/[.:]/);
  for (let length = parts.length - 1; length > 0; length--) {
    const entry = conventions.moduleFile(folder, parts.slice(0, length));
    if (entry) return { entry, handler: parts.slice(length).join(".") };
  }
  return undefined;
}

function discover(folder: FunctionFolder, conventions: Conventions, handler: string | undefined): string {
  const sources = folder.list().filter(conventions.isSource);
  const entry = conventions.usualEntry(folder, sources) ?? only(sources);
  if (entry) return entry;
  const named = handler?.includes(".") ? `the file that the handler ${handler} names, ` : "";
  const found = listSome(sources);
  throw new FwError(
    "NO_ENTRY",
    `Found no entry file. Looked for ${named}${conventions.lookedFor}, or a single source file. Source files: ${found}.`,
    { remedy: "Name the entry with --handler FILE.FUNCTION." },
  );
}

function listSome(files: string[]): string {
  if (files.length === 0) return "none";
  const listed = files.slice(0, MAX_LISTED_FILES).join(", ");
  return files.length > MAX_LISTED_FILES ? `${listed}, ...` : listed;
}

function resolveScript(folder: FunctionFolder, target: string | undefined): string | undefined {
  const file = target ? resolveFile(folder, target) : undefined;
  return file && (isScript(file) || path.extname(file) === "") ? file : undefined;
}

/** Looks in the folder itself and then in `src`, in any letter case. */
function firstNamed(folder: FunctionFolder, sources: string[], names: string[]): string | undefined {
  const byLowerCase = new Map(sources.map((file) => [file.toLowerCase(), file]));
  for (const name of [...names, ...names.map((name) => `src/${name}`)]) {
    const found = folder.locate(name) ?? byLowerCase.get(name);
    if (found) return found;
  }
  return undefined;
}

function only(files: string[]): string | undefined {
  return files.length === 1 ? files[0] : undefined;
}
