import path from "node:path";
import { type BundleEntry, FwError, type Runtime } from "@fireworks/core";
import { readPackageJson } from "../node/project-config.ts";
import { isScript } from "../node/resolve.ts";
import type { FunctionFolder } from "./function-folder.ts";
import { NODE_STEMS, resolveScript, usualNodeEntry } from "./node-entry.ts";
import { only, PYTHON_FILES, usualPythonEntry } from "./python-entry.ts";

/** What the user has said of the entry. Its paths are relative to `workFolder`. */
export interface EntryChoices {
  runtime: Runtime;
  workFolder?: string | undefined;
  entryFile?: string | undefined;
  handler?: string | undefined;
  isOfFormat1?: boolean;
}

interface Conventions {
  isSource(file: string): boolean;
  /** The file that the module part of a `module.export` handler names. */
  moduleFile(folder: FunctionFolder, work: string, parts: string[]): string | undefined;
  usualEntry(folder: FunctionFolder, choices: EntryChoices, sources: string[]): BundleEntry | undefined;
  lookedFor: string;
}

const MAX_LISTED_FILES = 10;

/** Frameworks whose build makes a server only when it is told to, and what tells it. */
const SERVER_ADAPTERS: Record<string, string> = { "@sveltejs/kit": "@sveltejs/adapter-node", astro: "@astrojs/node" };

const CONVENTIONS: Record<Runtime, Conventions> = {
  nodejs: {
    isSource: isScript,
    moduleFile: (folder, work, parts) => resolveScript(folder, path.join(work, parts.join("."))),
    usualEntry: (folder, { workFolder = ".", isOfFormat1 }) => usualNodeEntry(folder, workFolder, isOfFormat1),
    lookedFor: `package.json's "main" and start script, a .js, .mjs, .cjs or .ts file named ${NODE_STEMS.join(", ")}`,
  },
  python: {
    isSource: (file) => /\.py$/i.test(file),
    moduleFile(folder, work, parts) {
      const modules = [work, path.join(work, "src")].map((base) => path.join(base, ...parts));
      return folder.locateFirst(modules.flatMap((module) => [`${module}.py`, `${module}/__init__.py`]));
    },
    usualEntry(folder, _choices, sources) {
      const file = usualPythonEntry(folder, sources);
      return file ? { file } : undefined;
    },
    lookedFor: `${PYTHON_FILES.join(", ")}, Django's manage.py, a single package`,
  },
};

/** The file to load: the one that was chosen, or that the handler names, or else the one that conventions point to. */
export function findEntry(folder: FunctionFolder, choices: EntryChoices): BundleEntry {
  const { runtime, workFolder, entryFile, handler } = choices;
  const conventions = CONVENTIONS[runtime];
  const work = workFolder ?? ".";
  const chosen = entryFile === undefined ? undefined : folder.locate(path.join(work, entryFile));
  if (entryFile !== undefined && !chosen) {
    throw new FwError("NO_ENTRY", `The entry file ${entryFile} is not in the function's folder.`, {
      remedy: "Give --entry a file of the source, or one that its build writes.",
    });
  }
  const named = handler === undefined ? undefined : splitHandler(folder, work, conventions, handler);
  if (named && (!chosen || chosen === named.file)) return { ...named, workFolder };
  return { ...(chosen ? { file: chosen } : discover(folder, choices)), handler, workFolder };
}

/** Reads `a.b.c` as a file and an export. The longest leading part that names a file is taken for the file. */
function splitHandler(
  folder: FunctionFolder,
  work: string,
  conventions: Conventions,
  handler: string,
): BundleEntry | undefined {
  const whole = conventions.isSource(handler) ? folder.locate(path.join(work, handler)) : undefined;
  if (whole) return { file: whole };
  const parts = handler.replace(/^\.\//, "").split(/[.:]/);
  for (let length = parts.length - 1; length > 0; length--) {
    const file = conventions.moduleFile(folder, work, parts.slice(0, length));
    if (file) return { file, handler: parts.slice(length).join(".") };
  }
  return undefined;
}

function discover(folder: FunctionFolder, choices: EntryChoices): BundleEntry {
  const { runtime, workFolder: work = ".", handler } = choices;
  const conventions = CONVENTIONS[runtime];
  const sources = folder.list(work).filter(conventions.isSource);
  const single = only(sources);
  const entry = conventions.usualEntry(folder, choices, sources) ?? (single ? { file: single } : undefined);
  if (entry) return entry;
  const named = handler?.includes(".") ? `the file that the handler ${handler} names, ` : "";
  const found = listSome(sources.map((file) => path.relative(work, file)));
  throw new FwError(
    "NO_ENTRY",
    `Found no entry file. Looked for ${named}${conventions.lookedFor}, or a single source file. Source files: ${found}.`,
    { remedy: adapterRemedy(folder, work) ?? "Name the entry with --entry FILE, or with --handler FILE.FUNCTION." },
  );
}

function adapterRemedy(folder: FunctionFolder, work: string): string | undefined {
  const { dependencies, devDependencies } = readPackageJson(folder, work) ?? {};
  const used = { ...dependencies, ...devDependencies };
  const [, adapter] = Object.entries(SERVER_ADAPTERS).find(([name, own]) => used[name] && !used[own]) ?? [];
  return adapter && `Its build makes no server. Add ${adapter} to the project, as its adapter.`;
}

function listSome(files: string[]): string {
  if (files.length === 0) return "none";
  const listed = files.slice(0, MAX_LISTED_FILES).join(", ");
  return files.length > MAX_LISTED_FILES ? `${listed}, ...` : listed;
}
