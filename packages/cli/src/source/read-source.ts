import { type Stats, statSync } from "node:fs";
import { basename, parse, posix, resolve } from "node:path";
import { FwError, HIGHEST_LIMITS, LIMITS, type Runtime } from "@fireworks/core";
import { unzipSync } from "fflate";
import { defaultName } from "./default-name.ts";
import { packFolder } from "./pack-folder.ts";
import { runtimeOfFile, runtimeOfTree } from "./runtime.ts";
import { readUserFile, unreadable } from "./user-files.ts";

export interface Source {
  /** The name that the function gets unless the user gives one. */
  name: string;
  runtime: Runtime;
  code: Buffer;
  isSingleFile: boolean;
  fileName: string | undefined;
  notes: string[];
}

export interface SourceChoices {
  runtime?: Runtime | undefined;
  entry?: string | undefined;
  include?: string[] | undefined;
}

/** Reads a function from a file, a folder or a zip. */
export function readSource(path: string, choices: SourceChoices = {}): Source {
  if (statOf(path).isDirectory()) {
    const { zip, paths, notes } = packFolder(path, choices.include ?? []);
    return { name: defaultName(basename(resolve(path))), code: zip, notes, ...describeTree(path, paths, choices) };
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
  { runtime, entry }: SourceChoices,
): Pick<Source, "isSingleFile" | "fileName" | "runtime"> {
  const fileName = entry && posix.normalize(entry);
  if (fileName && !paths.some((path) => `/${path}`.endsWith(`/${fileName}`))) {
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
