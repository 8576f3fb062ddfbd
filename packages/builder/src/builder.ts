import { existsSync } from "node:fs";
import { cp, mkdir, readdir, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { annotate } from "@fireworks/annotator";
import { type BuildStages, type FunctionVersion, LAYERS_FOLDER, workFolderIn } from "@fireworks/core";
import { removeTree, sweepUnfinished, temporaryFolder } from "@fireworks/native";
import { unzip } from "./archive.ts";
import { BuildVms } from "./dependencies/build-vm.ts";
import { DependencyCache } from "./dependencies/cache.ts";
import type { BuildCommand, DependencyInstall } from "./dependencies/contract.ts";
import { installNodePackages } from "./dependencies/npm.ts";
import { installPythonPackages } from "./dependencies/pip.ts";
import type { BuilderHost } from "./host.ts";

const DEFAULT_FILE_NAMES = { nodejs: "index.js", python: "__main__.py" };
const OWN_NUMPY =
  "The function runs interpreted, because it brings a numpy or Numba other than the guest's. Leave their versions open to have it compiled.";

export interface BuildRequest {
  version: FunctionVersion;
  /** The file or zip that was uploaded. */
  source: Buffer;
  stages: BuildStages;
  signal: AbortSignal;
}

/** A function's folder, ready to load. Disposing removes what is left of it. */
export interface BuiltCode extends AsyncDisposable {
  root: string;
  entry: string;
  handler?: string | undefined;
  /** Whether to force compilation. */
  jit: boolean;
  needsNumba: boolean;
  warnings: string[];
}

/** Turns a version's source into a folder that a guest can load. None of that source runs on the host. */
export class Builder {
  readonly #host: BuilderHost;
  /** Absent where the sandbox has no guests. */
  readonly #buildVms: BuildVms | undefined;

  private constructor(host: BuilderHost) {
    this.#host = host;
    this.#buildVms = host.sandbox.guests && new BuildVms(host);
  }

  static async open(host: BuilderHost): Promise<Builder> {
    await sweepUnfinished(join(host.settings.home, "dependencies"));
    return new Builder(host);
  }

  async build(request: BuildRequest): Promise<BuiltCode> {
    const { settings, assets } = this.#host;
    const { version, source, stages } = request;
    await using stack = new AsyncDisposableStack();
    const folder = await temporaryFolder(stack, workFolderIn(settings.home));

    const { root, entryFile } = await unpack(version, source, join(folder, "code"), settings.limits.unpackedBytes);
    const python = join(assets.pythonPrefix, "bin/python3");
    const { runtime, handler, jit } = version;
    const annotation = await stages.run("annotate", () => annotate({ runtime, root, entryFile, handler, jit, python }));

    const warnings = [...annotation.warnings];
    const warn = (warning: string): void => void warnings.push(warning);
    const { keepsNumba } = await this.#addDependencies(request, folder, { root, imports: annotation.imports, warn });
    if (!keepsNumba && jit && annotation.needsNumba) warn(OWN_NUMPY);
    await this.#addLayers(request, root);

    const undo = stack.move();
    return {
      root,
      entry: annotation.entry,
      handler: annotation.handler,
      jit: jit && keepsNumba,
      needsNumba: annotation.needsNumba && keepsNumba,
      warnings,
      [Symbol.asyncDispose]: () => undo.disposeAsync(),
    };
  }

  async #addDependencies(
    { version, stages, signal }: BuildRequest,
    folder: string,
    code: Pick<DependencyInstall, "root" | "imports" | "warn">,
  ): Promise<{ keepsNumba: boolean }> {
    const { settings, assets } = this.#host;
    await using stack = new AsyncDisposableStack();
    const scratch = await temporaryFolder(stack, folder);
    const cache = new DependencyCache(settings, version.namespace, [assets.nodePrefix, assets.pythonPrefix]);
    const buildVms = this.#buildVms;
    const build = buildVms && ((command: BuildCommand) => buildVms.run(command, scratch, signal));
    const install = { ...code, assets, scratch, cache, build, stages, signal };
    if (version.runtime === "python") return await installPythonPackages(install);
    await installNodePackages(install);
    return { keepsNumba: true };
  }

  async #addLayers({ version: { layers = [] }, stages }: BuildRequest, root: string): Promise<void> {
    const target = join(root, LAYERS_FOLDER);
    // The folder may have come with something of this name, such as a link.
    if (layers.length > 0) await removeTree(target);
    for (const layer of layers) {
      await stages.run(`add ${layer}`, async () =>
        cp(await this.#host.ensureLayer(layer), target, { recursive: true }),
      );
    }
  }
}

async function unpack(
  { code, runtime, handler }: FunctionVersion,
  bytes: Buffer,
  folder: string,
  maxBytes: number,
): Promise<{ root: string; entryFile?: string }> {
  await mkdir(folder);
  if (code.format === "file") {
    const entryFile = basename(code.fileName ?? DEFAULT_FILE_NAMES[runtime]);
    await writeFile(join(folder, entryFile), bytes);
    return { root: folder, entryFile };
  }
  await unzip(bytes, folder, maxBytes);
  return { root: await rootOfUnzipped(folder, [code.fileName, handler]), entryFile: code.fileName };
}

/**
 * Zipping a folder, and not its contents, puts everything one level down. A lone folder is taken for such a wrapper,
 * unless it is a Python package, or one of the `entryNames` that the user gave leads through it.
 */
async function rootOfUnzipped(folder: string, entryNames: (string | undefined)[]): Promise<string> {
  const [only, ...others] = await readdir(folder, { withFileTypes: true });
  if (!only?.isDirectory() || others.length > 0) return folder;
  const isPythonPackage = existsSync(join(folder, only.name, "__init__.py"));
  const isNamed = entryNames.some((name) => name?.startsWith(`${only.name}/`) || name?.startsWith(`${only.name}.`));
  return isPythonPackage || isNamed ? folder : join(folder, only.name);
}
