/**
 * Reads a function's source, without running any of it, to find its entry and the packages that it imports. The builder
 * runs this, in a sandbox.
 *
 * JavaScript and TypeScript are also rewritten here, so that the agent can have V8 compile each of the user's functions
 * before the snapshot (../node/project.ts). Python is annotated by the agent as it is imported, so it is only
 * surveyed here (python.ts).
 */
import { realpathSync } from "node:fs";
import path from "node:path";
import { type BundleEntry, FwError, MANIFEST_PATH, type Runtime } from "@fireworks/core";
import { annotateNode, showNode } from "../node/project.ts";
import { isScript } from "../node/resolve.ts";
import { type EntryChoices, findEntry } from "./entry.ts";
import { FunctionFolder } from "./function-folder.ts";
import { declareImportFolders, showPython, surveyPython } from "./python.ts";
import { type DjangoSite, djangoSiteAmong } from "./python-entry.ts";

export interface AnnotateOptions {
  runtime: Runtime;
  /** The unpacked function. */
  root: string;
  entry: BundleEntry;
  jit: boolean;
  /** The path of the Python interpreter. */
  python: string;
}

export interface Annotation {
  /** The folder, under the root's `.fw`, that has all that was written. It holds no absolute path. */
  output: string;
  needsNumba: boolean;
  /** The packages that the user's own code imports. */
  imports: string[];
  warnings: string[];
}

export function locateEntry({ root, ...choices }: EntryChoices & { root: string }): BundleEntry {
  return findEntry(new FunctionFolder(root), choices);
}

export function findDjangoSite(root: string): DjangoSite | undefined {
  const folder = new FunctionFolder(root);
  return djangoSiteAmong(folder, folder.list());
}

/** Prepares a function for its runtime's agent, without running any of it. */
export async function annotate({ runtime, root, entry, jit, python }: AnnotateOptions): Promise<Annotation> {
  const folder = new FunctionFolder(root);
  if (runtime === "nodejs") {
    const { imports, warnings } = await annotateNode(folder, entry, jit);
    return { output: path.dirname(MANIFEST_PATH), needsNumba: false, imports, warnings };
  }
  const output = declareImportFolders(folder, entry.file);
  const { imports } = await surveyPython(python, folder, entry.file);
  return { output, needsNumba: imports.includes("numba"), imports, warnings: [] };
}

/** One file's source as a guest would run it. Writes nothing. */
export async function showAnnotated(file: string, { python }: { python: string }): Promise<string> {
  const { folder, name } = openParent(file);
  if (/\.py$/i.test(name)) return showPython(python, folder, name);
  if (isScript(name)) return showNode(folder, name);
  throw new FwError("BAD_REQUEST", `${file} is not a JavaScript, TypeScript or Python file.`);
}

function openParent(file: string): { folder: FunctionFolder; name: string } {
  const missing = (cause?: unknown): FwError =>
    new FwError("BAD_REQUEST", `${file} is not a file that can be read.`, { cause });
  let real: string;
  try {
    real = realpathSync(file);
  } catch (cause) {
    throw missing(cause);
  }
  const folder = new FunctionFolder(path.dirname(real));
  const name = folder.locate(real);
  if (!name) throw missing();
  return { folder, name };
}

export { compiledEntry, lacksMetadata } from "./decorator-metadata.ts";
export { looksLikeLambda } from "./likely-style.ts";
