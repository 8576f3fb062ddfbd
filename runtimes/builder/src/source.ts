import { cpSync, existsSync, mkdirSync, readdirSync, renameSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { FwError } from "@fireworks/core";
import { unzip } from "./archive.ts";
import type { Job } from "./job.ts";

const DEFAULT_FILE_NAMES = { nodejs: "index.js", python: "__main__.py" };

/** The package managers look for these under exactly these names. */
const MANIFESTS = [
  ...["package.json", "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "pnpm-workspace.yaml"],
  ...[
    "yarn.lock",
    "bun.lock",
    "requirements.txt",
    "pyproject.toml",
    "uv.lock",
    "poetry.lock",
    "Pipfile",
    "Pipfile.lock",
  ],
];

/** Fills the job's source folder. Returns the entry file, if the upload names one. */
export async function fetchSource(job: Job): Promise<string | undefined> {
  const { code, runtime, handler } = job.version;
  const bytes = await job.gateway.source();
  if (code.format === "file") {
    const entryFile = basename(code.fileName ?? DEFAULT_FILE_NAMES[runtime]);
    mkdirSync(job.source);
    writeFileSync(join(job.source, entryFile), bytes);
    return entryFile;
  }

  const unzipped = join(job.place.scratch, "unzipped");
  mkdirSync(unzipped);
  await unzip(bytes, unzipped, job.place.maxSourceBytes);
  renameSync(withoutWrapper(unzipped, [code.fileName, handler, code.folder && `${code.folder}/`]), job.source);
  if (!existsSync(join(job.source, job.workFolder)))
    throw new FwError("NO_ENTRY", `The zip has no folder ${code.folder}.`);
  correctLetterCase(job.source);
  return code.fileName;
}

/**
 * Zipping a folder, and not its contents, puts everything one level down. A lone folder is taken for such a wrapper,
 * unless it is a Python package, or one of the `entryNames` that the user gave leads through it.
 */
function withoutWrapper(folder: string, entryNames: (string | undefined)[]): string {
  const [only, ...others] = readdirSync(folder, { withFileTypes: true });
  if (!only?.isDirectory() || others.length > 0) return folder;
  const isPythonPackage = existsSync(join(folder, only.name, "__init__.py"));
  const isNamed = entryNames.some((name) => name?.startsWith(`${only.name}/`) || name?.startsWith(`${only.name}.`));
  return isPythonPackage || isNamed ? folder : join(folder, only.name);
}

/** On Windows and macOS, `Requirements.txt` works as well as `requirements.txt`. */
function correctLetterCase(folder: string): void {
  const names = readdirSync(folder);
  for (const wanted of MANIFESTS.filter((name) => !names.includes(name))) {
    const found = names.find((name) => name.toLowerCase() === wanted.toLowerCase());
    if (found) cpSync(join(folder, found), join(folder, wanted), { recursive: true });
  }
}
