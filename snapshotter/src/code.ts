import { existsSync } from "node:fs";
import { mkdir, readdir, stat, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { annotate } from "@fireworks/annotator";
import { type FunctionVersion, FwError, GIB, GUEST_USER_ID, type HostAssets, LIMITS } from "@fireworks/core";
import { extendSparse, packDrive } from "@fireworks/native";
import { unzip } from "./archive.ts";
import type { TemplateRequest } from "./sandbox.ts";
import type { Stages } from "./stages.ts";

const DEFAULT_FILE_NAMES = { nodejs: "index.js", python: "__main__.py" };

/** A function's folder, as it is ready to load. */
export interface Code {
  root: string;
  entry: string;
  handler?: string;
  needsNumba: boolean;
  warnings: string[];
}

/** Unpacks the code under `folder`, and annotates it. No user code runs. */
export async function prepareCode(
  assets: HostAssets,
  request: TemplateRequest,
  folder: string,
  stages: Stages,
): Promise<Code> {
  const { version } = request;
  const { root, entryFile } = await unpack(version, await request.getCode(), join(folder, "code"));
  const python = join(assets.pythonPrefix, "bin/python3");
  const { runtime, handler, jit } = version;
  const annotated = await stages.run("annotate", () => annotate({ runtime, root, entryFile, handler, jit, python }));
  return { ...annotated, root };
}

async function unpack(
  { code, runtime, handler }: FunctionVersion,
  bytes: Buffer,
  folder: string,
): Promise<{ root: string; entryFile?: string }> {
  await mkdir(folder);
  if (code.format === "file") {
    const entryFile = basename(code.fileName ?? DEFAULT_FILE_NAMES[runtime]);
    await writeFile(join(folder, entryFile), bytes);
    return { root: folder, entryFile };
  }
  await unzip(bytes, folder);
  // Zipping a folder, and not its contents, puts everything one level down.
  const [only, ...others] = await readdir(folder, { withFileTypes: true });
  const isWrapper =
    only?.isDirectory() &&
    others.length === 0 &&
    !existsSync(join(folder, only.name, "__init__.py")) &&
    ![code.fileName, handler].some((named) => named?.startsWith(`${only.name}/`) || named?.startsWith(`${only.name}.`));
  return { root: only && isWrapper ? join(folder, only.name) : folder, entryFile: code.fileName };
}

/** Packs the folder as a drive of the size that bases reserve. Returns how much of it is used. */
export async function packCodeDrive(root: string, drive: string): Promise<number> {
  await packDrive(root, drive, GUEST_USER_ID);
  const { size } = await stat(drive);
  if (size > LIMITS.codeDriveBytes) {
    throw new FwError(
      "TOO_LARGE",
      `With its dependencies the function takes more than ${LIMITS.codeDriveBytes / GIB} GB.`,
    );
  }
  await extendSparse(drive, LIMITS.codeDriveBytes);
  return size;
}
