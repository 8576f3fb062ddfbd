import { existsSync } from "node:fs";
import { cp, mkdir, readdir, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { annotate } from "@fireworks/annotator";
import type { FunctionVersion } from "@fireworks/core";
import { removeTree, temporaryFolder } from "@fireworks/native";
import { unzip } from "./archive.ts";
import type { BuildVms } from "./dependencies/build-vm.ts";
import { DependencyCache } from "./dependencies/cache.ts";
import type { BuildJob } from "./dependencies/contract.ts";
import { installNodePackages } from "./dependencies/npm.ts";
import { installPythonPackages } from "./dependencies/pip.ts";
import type { TemplateHost } from "./host.ts";
import type { Stages } from "./stages.ts";
import type { TemplateRequest } from "./templates.ts";

export const LAYERS_FOLDER = ".layers";
const DEFAULT_FILE_NAMES = { nodejs: "index.js", python: "__main__.py" };
const OWN_NUMPY =
  "The function runs interpreted, because it brings a numpy or Numba other than the guest's. Leave their versions open to have it compiled.";

/** A function's folder, as it is ready to load. */
export interface Code {
  root: string;
  entry: string;
  handler?: string;
  /** Whether to force compilation. */
  jit: boolean;
  needsNumba: boolean;
  warnings: string[];
}

/** Unpacks the code under `folder`, annotates it, and adds its dependencies. None of it runs on the host. */
export async function prepareCode(
  { settings, assets, ensureLayer }: Pick<TemplateHost, "settings" | "assets" | "ensureLayer">,
  request: TemplateRequest,
  folder: string,
  stages: Stages,
  buildVms?: BuildVms,
): Promise<Code> {
  const { version, signal } = request;
  const { root, entryFile } = await unpack(version, await request.getCode(), join(folder, "code"));
  const python = join(assets.pythonPrefix, "bin/python3");
  const { runtime, handler, jit } = version;
  const { imports, ...annotated } = await stages.run("annotate", () =>
    annotate({ runtime, root, entryFile, handler, jit, python }),
  );

  await using stack = new AsyncDisposableStack();
  const scratch = await temporaryFolder(stack, folder);
  const cache = new DependencyCache(settings, version.namespace, [assets.nodePrefix, assets.pythonPrefix]);
  const build = buildVms && ((job: BuildJob) => buildVms.run(job, scratch, signal));
  const warn = (warning: string): void => void annotated.warnings.push(warning);
  const installation = { assets, root, scratch, imports, cache, build, stages, signal, warn };
  const { keepsNumba = true } =
    (await (runtime === "nodejs" ? installNodePackages : installPythonPackages)(installation)) ?? {};
  // The folder may have come with something of this name, such as a link.
  if (version.layers?.length) await removeTree(join(root, LAYERS_FOLDER));
  for (const layer of version.layers ?? []) {
    await stages.run(`add ${layer}`, async () =>
      cp(await ensureLayer(layer), join(root, LAYERS_FOLDER), { recursive: true }),
    );
  }
  if (keepsNumba) return { ...annotated, root, jit };
  if (jit && annotated.needsNumba) warn(OWN_NUMPY);
  return { ...annotated, root, needsNumba: false, jit: false };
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
