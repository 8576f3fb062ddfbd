/**
 * Reads a function's source on the host, without running any of it, to find its entry and the packages that it imports.
 *
 * JavaScript and TypeScript are also rewritten here, so that the guest can have V8 compile each of the user's functions
 * before the snapshot (../node/project.ts). Python is annotated in the guest as it is imported, so the host only
 * surveys it (python.ts).
 */
import { realpathSync } from "node:fs";
import path from "node:path";
import { FwError, type Runtime } from "@fireworks/core";
import { annotateNode, showNode } from "../node/project.ts";
import { isScript } from "../node/resolve.ts";
import { type Entry, findEntry } from "./entry.ts";
import { FunctionFolder } from "./function-folder.ts";
import { showPython, surveyPython } from "./python.ts";

export interface AnnotateOptions {
  runtime: Runtime;
  /** The unpacked function. Output goes under its `.fw` folder and holds no host path. */
  root: string;
  entryFile?: string | undefined;
  handler?: string | undefined;
  jit: boolean;
  /** The path of the Python interpreter. */
  python: string;
}

/** `entry` and `handler` are for the agent's `load` request. */
export interface Annotation extends Entry {
  needsNumba: boolean;
  /** The packages that the user's own code imports. */
  imports: string[];
  warnings: string[];
}

/** Prepares a function for its runtime's agent, without running any of it. */
export async function annotate({
  runtime,
  root,
  entryFile,
  handler,
  jit,
  python,
}: AnnotateOptions): Promise<Annotation> {
  const folder = new FunctionFolder(root);
  const entry = findEntry(folder, runtime, entryFile, handler);
  if (runtime === "nodejs") {
    const { imports, warnings } = await annotateNode(folder, entry, jit);
    return { ...entry, needsNumba: false, imports, warnings };
  }
  const { needsNumba, imports } = await surveyPython(python, folder, entry.entry);
  return { ...entry, needsNumba: (jit && needsNumba) || imports.includes("numba"), imports, warnings: [] };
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
