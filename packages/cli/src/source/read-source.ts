import { type Stats, statSync } from "node:fs";
import { basename, parse, posix, resolve } from "node:path";
import { FwError, HIGHEST_LIMITS, LIMITS, type Runtime } from "@fireworks/core";
import { unzipSync } from "fflate";
import { defaultName } from "./default-name.ts";
import { additionsOf, type LambdaLayer } from "./lambda-layers.ts";
import { packFolder } from "./pack-folder.ts";
import { runtimeOfFile, runtimeOfTree } from "./runtime.ts";
import { readUserFile, unreadable } from "./user-files.ts";
import { workspaceAround } from "./workspace.ts";

export interface Source {
  /** The name that the function gets unless the user gives one. */
  name: string;
  runtime: Runtime;
  code: Buffer;
  isSingleFile: boolean;
  fileName: string | undefined;
  /** The function's package, where the code is a whole workspace. */
  folder?: string;
  notes: string[];
}

export interface SourceChoices {
  runtime?: Runtime | undefined;
  entry?: string | undefined;
  include?: string[] | undefined;
  build?: string | false | undefined;
  lambdaLayers?: LambdaLayer[] | undefined;
}

/** Reads a function from a file, a folder or a zip. */
export function readSource(path: string, choices: SourceChoices = {}): Source {
  if (statOf(path).isDirectory()) return readFolder(path, choices);
  if (choices.lambdaLayers?.length) {
    throw new FwError("BAD_REQUEST", `${path} has layers, so it must be a folder.`, {
      remedy: "If it is a zip, unpack it.",
    });
  }
  const name = defaultName(parse(path).name);
  const code = readUserFile(path, HIGHEST_LIMITS.codeBytes);
  if (/\.zip$/i.test(path) || code.toString("latin1", 0, 4) === "PK\x03\x04") {
    return { name, code, notes: [], ...describeTree(path, pathsInZip(path, code), choices) };
  }
  if (choices.entry) {
    throw new FwError("BAD_REQUEST", `--entry names a file in a folder or a zip, and ${path} is neither.`);
  }
  const runtime = choices.runtime ?? runtimeOfFile(path);
  if (!runtime) {
    throw new FwError("BAD_SOURCE", `Cannot tell the language of ${path}.`, {
      remedy: "Deploy a .js, .mjs, .cjs, .ts or .py file, a folder or a zip; or say which with --runtime.",
    });
  }
  return { name, runtime, code, isSingleFile: true, fileName: basename(path), notes: [] };
}

/** For code that stands in a template. As on Lambda, its file is named `index`. */
export function inlineSource(code: string, runtime: Runtime): Source {
  const fileName = runtime === "python" ? "index.py" : "index.js";
  return { name: "index", runtime, code: Buffer.from(code), isSingleFile: true, fileName, notes: [] };
}

function readFolder(path: string, choices: SourceChoices): Source {
  const { include = [], runtime, entry = "" } = choices;
  const isPython = (runtime ?? runtimeOfFile(entry)) === "python";
  const workspace = isPython ? undefined : workspaceAround(path, include);
  const additions = runtime ? additionsOf(choices.lambdaLayers ?? [], runtime) : [];
  const { zip, paths, notes } = packFolder(path, include, workspace, additions);
  const name = defaultName(basename(resolve(path)));
  if (!workspace) return { name, code: zip, notes, ...describeTree(path, paths, choices) };

  const { root, folder, packed } = workspace;
  const own = paths.filter((file) => file.startsWith(`${folder}/`)).map((file) => file.slice(folder.length + 1));
  notes.unshift(`Packed ${packed.join(", ")} of the workspace in ${root}.`);
  return { name, code: zip, notes, folder, ...describeTree(path, own, choices) };
}

function statOf(path: string): Stats {
  try {
    return statSync(path);
  } catch (cause) {
    throw unreadable(path, cause);
  }
}

function describeTree(
  what: string,
  paths: string[],
  { runtime, entry, build }: SourceChoices,
): Pick<Source, "isSingleFile" | "fileName" | "runtime"> {
  const fileName = entry && posix.normalize(entry);
  // A build may write the entry.
  const mayBeBuilt = build !== false && (build !== undefined || paths.includes("package.json"));
  if (fileName && !mayBeBuilt && !paths.some((path) => `/${path}`.endsWith(`/${fileName}`))) {
    throw new FwError("NO_ENTRY", `${what} holds no ${fileName}.`, { remedy: "Give --entry a path inside it." });
  }
  return {
    isSingleFile: false,
    fileName,
    runtime: runtime ?? runtimeOfFile(fileName ?? "") ?? runtimeOfTree(paths, what),
  };
}

/** Reads the names alone, and unpacks nothing. */
function pathsInZip(path: string, zip: Buffer): string[] {
  const paths: string[] = [];
  try {
    unzipSync(zip, {
      filter({ name }) {
        paths.push(name.replaceAll("\\", "/"));
        if (paths.length > LIMITS.archiveEntries) throw new Error(`it has more than ${LIMITS.archiveEntries} entries`);
        return false;
      },
    });
  } catch (cause) {
    throw new FwError("BAD_ARCHIVE", `Cannot read ${path} as a zip: ${(cause as Error).message}.`, { cause });
  }
  return paths;
}
