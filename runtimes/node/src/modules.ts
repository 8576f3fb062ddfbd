/** Serves the annotated files to Node's own loader, under the paths of the originals. */
import { readFileSync } from "node:fs";
import Module, {
  type LoadFnOutput,
  type ModuleHooks,
  type ResolveHookSync,
  registerHooks,
  setSourceMapsSupport,
} from "node:module";
import path from "node:path";
import { pathToFileURL } from "node:url";
import type { AnnotatedFile, MANIFEST_PATH, Manifest, ModuleFormat } from "@fireworks/core";
import { importPlaces } from "./failures.ts";
import { HOOKS_SOURCE } from "./hooks.ts";
import { mayHaveIdPool, withEmptiablePool } from "./id-pools.ts";
import { inLayers, layerPackages } from "./lambda-layers.ts";
import type { Resolution } from "./watch/imports.ts";

export const MANIFEST: typeof MANIFEST_PATH = ".fw/node/manifest.json";
const AGENT_URL = pathToFileURL(__filename).href;
/** No such file exists, but `require` needs a path. */
const HOOKS_URL = new URL("fireworks.cjs", AGENT_URL).href;

interface LoaderInternals {
  _load(file: string, parent: null, isMain: boolean): unknown;
  _extensions: Record<string, unknown>;
  _nodeModulePaths(directory: string): string[];
  _resolveLookupPaths(request: string, parent: unknown): string[] | null;
}
const loader = Module as unknown as LoaderInternals;

/** Lets `require` fall back on the packages of the function's layers, and then on those beside the agent. */
function addPreinstalledPackages(root: string): Disposable {
  const lookUp = loader._resolveLookupPaths;
  loader._resolveLookupPaths = (request, parent) => {
    const paths = lookUp(request, parent);
    return paths && !request.startsWith(".")
      ? [...paths, layerPackages(root), path.join(__dirname, "node_modules")]
      : paths;
  };
  return { [Symbol.dispose]: () => Object.assign(loader, { _resolveLookupPaths: lookUp }) };
}

/** Hears of what is loaded. */
export interface ModuleListener {
  onResolve(resolution: Resolution): void;
  onPackageSource(source: string): void;
}

export class Modules implements Disposable {
  listener: ModuleListener | undefined;
  readonly manifest: Manifest;
  readonly #root: string;
  readonly #byUrl = new Map<string, AnnotatedFile & { file: string }>();
  readonly #lookupPaths: Disposable;
  readonly #hooks: ModuleHooks;

  constructor(root: string) {
    this.#root = root;
    this.manifest = JSON.parse(readFileSync(path.join(root, MANIFEST), "utf8"));
    for (const [file, annotated] of Object.entries(this.manifest.files)) {
      this.#byUrl.set(this.#urlOf(file), { ...annotated, file });
      if (!annotated.transpiled) continue;
      setSourceMapsSupport(true, { nodeModules: false, generatedCode: false });
      // So that a computed `require` may leave the extension out.
      loader._extensions[path.extname(file)] ??= loader._extensions[".js"];
    }
    this.#lookupPaths = addPreinstalledPackages(root);
    this.#hooks = registerHooks({
      resolve: (specifier, context, next) => {
        const resolved = this.#resolve(specifier, context, next);
        if (this.listener && resolved.url !== HOOKS_URL) {
          const isRequire = [...context.conditions].includes("require");
          this.listener.onResolve({ parentUrl: context.parentURL, url: resolved.url, isRequire });
        }
        return resolved;
      },
      load: (url, context, next) => {
        if (url === HOOKS_URL) return { format: "commonjs", source: HOOKS_SOURCE, shortCircuit: true };
        const annotated = this.#annotatedAt(url);
        if (annotated) return served(annotated.format, readFileSync(path.join(root, annotated.output), "utf8"));
        const loaded = next(url, context);
        if (loaded.source) this.listener?.onPackageSource(loaded.source.toString());
        if (!mayHaveIdPool(url) || !loaded.source) return loaded;
        return { ...loaded, source: withEmptiablePool(url, loaded.source.toString()) };
      },
    });
  }

  /** Runs the entry. Its exports are boxed, since they may have a `then` of their own. */
  async load(entry: string): Promise<{ exports: unknown }> {
    const file = path.join(this.#root, entry);
    const { isServer, files, server } = this.manifest;
    const isModule = files[entry]?.format === "module";
    if (isServer) process.argv.splice(1, Number.POSITIVE_INFINITY, file, ...(server?.arguments ?? []));
    if (isModule || !isServer) process.mainModule = standInForMain(file);
    return { exports: isModule ? await import(this.#urlOf(entry)) : loader._load(file, null, isServer) };
  }

  [Symbol.dispose](): void {
    this.#hooks.deregister();
    this.#lookupPaths[Symbol.dispose]();
    setSourceMapsSupport(false);
    for (const file of Object.keys(this.manifest.files)) {
      delete require.cache[path.join(this.#root, file)];
      if (path.extname(file) === ".ts") delete loader._extensions[".ts"];
    }
  }

  #resolve(...[specifier, context, next]: Parameters<ResolveHookSync>): ReturnType<ResolveHookSync> {
    if (specifier === "fireworks") return { url: HOOKS_URL, format: "commonjs", shortCircuit: true };
    const { parentURL } = context;
    const importer = this.#annotatedAt(parentURL);
    const link = importer && Object.hasOwn(importer.imports, specifier) ? importer.imports[specifier] : undefined;
    const linked = link?.file ? this.#resolvedTo(link.file) : undefined;
    if (linked && importer?.transpiled) return linked;
    try {
      return next(specifier, context);
    } catch (error) {
      if (linked) return linked;
      const others = secondTries(specifier, error, importer?.transpiled ? parentURL : undefined);
      if (!specifier.startsWith(".")) others.unshift(inLayers(specifier, this.#root));
      for (const [other, from] of others) {
        try {
          return next(other, { ...context, parentURL: from });
        } catch {
          // The first error is the one that names the user's import.
        }
      }
      if (link) importPlaces.set(error as Error, `${importer?.file}:${link.line}`);
      throw error;
    }
  }

  #resolvedTo(file: string): ReturnType<ResolveHookSync> {
    // TypeScript imports JSON without saying so.
    const attributes = file.endsWith(".json") && { importAttributes: { type: "json" } };
    return { url: this.#urlOf(file), shortCircuit: true, ...attributes };
  }

  #annotatedAt(url: string | undefined): (AnnotatedFile & { file: string }) | undefined {
    return url === undefined ? undefined : this.#byUrl.get(url.replace(/[?#].*/, ""));
  }

  #urlOf(file: string): string {
    return pathToFileURL(path.join(this.#root, file)).href;
  }
}

/**
 * What else to resolve, and from where, when an import is not found: a package may be one of the preinstalled ones,
 * and a file that is imported from TypeScript, at `typeScriptUrl`, may be TypeScript itself.
 */
function secondTries(specifier: string, error: unknown, typeScriptUrl: string | undefined): [string, string][] {
  const isPackage = (error as NodeJS.ErrnoException).code === "ERR_MODULE_NOT_FOUND" && /^[\w@]/.test(specifier);
  if (isPackage) return [[specifier, AGENT_URL]];
  if (!typeScriptUrl) return [];
  return [
    [specifier.replace(/\.([cm]?)js$/, ".$1ts"), typeScriptUrl],
    [`${specifier}.ts`, typeScriptUrl],
  ];
}

/** Without the flag, which Node's own loader sets, imported CommonJS gets a `require` that lacks `cache` and hooks. */
function served(format: ModuleFormat, source: string): LoadFnOutput {
  const output = { format, source, shortCircuit: true, shouldBeReloadedByCJSLoader: format === "commonjs" };
  return output;
}

/** A handler's file is not the main module, so its `require.main === module` block stays off. Libraries find its path here. */
function standInForMain(file: string): Module {
  const paths = loader._nodeModulePaths(path.dirname(file));
  return Object.assign(new Module(file), { id: ".", filename: file, paths, loaded: true });
}
