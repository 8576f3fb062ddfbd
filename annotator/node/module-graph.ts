import path from "node:path";
import { type AnnotatedFile, type BundleEntry, FwError } from "@fireworks/core";
import type { FunctionFolder } from "../src/function-folder.ts";
import { builtCounterparts, type PathAlias, type ProjectConfig, readProjectConfig } from "./project-config.ts";
import { filesOfSibling, isScript, needsTranspiling, resolveImport } from "./resolve.ts";
import { SourceFile } from "./source-file.ts";

/** Files that no import names are read on the chance that they are loaded, so there is a bound on how many. */
const MAX_UNNAMED_FILES = 500;
const NO_METADATA =
  "tsconfig.json asks for decorators' metadata, which only TypeScript's own compiler writes. Add typescript to the project's devDependencies.";

export interface Module {
  source: SourceFile;
  imports: AnnotatedFile["imports"];
  /** A chain of literal imports leads to it from the entry. */
  isNamed: boolean;
}

type ConfigOf = (file: string) => ProjectConfig;

/** Reads the entry, which comes first, and every file of the user's that it may load. */
export async function readModules(folder: FunctionFolder, entry: BundleEntry, warnings: string[]): Promise<Module[]> {
  const configOf = configReader(folder, entry);
  const modules: Module[] = [];
  const add = async (file: string, isNamed: boolean): Promise<Module> => {
    const source = await SourceFile.read(folder, file, { compilerOptions: configOf(file).compilerOptions });
    const module = { source, imports: linkImports(folder, source, configOf(file)), isNamed };
    modules.push(module);
    return module;
  };

  const named = new Set([entry.file]);
  for (const file of named) {
    const { imports } = await add(file, true);
    for (const [specifier, link] of Object.entries(imports)) {
      const own = link.file ? [link.file] : filesOfSibling(folder, file, specifier);
      for (const next of own.filter(isScript)) named.add(next);
    }
  }
  if (needsTranspiling(entry.file) && configOf(entry.file).compilerOptions.emitDecoratorMetadata)
    warnings.push(NO_METADATA);

  // A framework's server loads what its build has made, and none of the source.
  const mayBeLoaded = entry.server ? [] : filesThatMayBeLoaded(folder, entry.file, modules);
  const unnamed = mayBeLoaded.filter((file) => !named.has(file));
  if (unnamed.length > MAX_UNNAMED_FILES) {
    warnings.push(
      `Only ${MAX_UNNAMED_FILES} of the ${unnamed.length} source files that no import names were annotated. The others load as in plain Node.js.`,
    );
  }
  for (const file of unnamed.slice(0, MAX_UNNAMED_FILES)) {
    // If such a file is broken and is loaded after all, Node reports it.
    await add(file, false).catch(ignoreUsersFault);
  }

  await settleFormats(folder, modules, configOf);
  return modules;
}

/** Each member of a workspace has a tsconfig.json of its own. Any other file goes by the function's. */
function configReader(folder: FunctionFolder, { file: entry, workFolder = "." }: BundleEntry): ConfigOf {
  const configs = new Map<string, ProjectConfig>();
  const packageOf = (directory: string): string => {
    const isMember = directory !== "." && folder.locate(path.join(directory, "package.json"));
    if (isMember && folder.locate(path.join(directory, "tsconfig.json"))) return directory;
    return directory === "." ? workFolder : packageOf(path.dirname(directory));
  };
  return (file) => {
    const directory = packageOf(path.dirname(file));
    const config = configs.get(directory) ?? readProjectConfig(folder, directory, needsTranspiling(entry));
    configs.set(directory, config);
    return config;
  };
}

/** tsc leaves the aliases of `paths` in what it writes, where they must lead to what it has made of their targets. */
function aliasesFor({ file, transpiled }: SourceFile, config: ProjectConfig): PathAlias[] {
  if (transpiled) return config.pathAliases;
  if (!config.built || !file.startsWith(`${path.join(config.built.outDir, ".")}/`)) return [];
  return config.pathAliases.map(({ pattern, targets }) => ({
    pattern,
    targets: targets.flatMap((target) => builtCounterparts(config, target.replace(/\.([cm]?)tsx?$/, ".$1js"))),
  }));
}

/** The files that may be loaded even though no import names them. */
function filesThatMayBeLoaded(folder: FunctionFolder, entry: string, modules: Module[]): string[] {
  if (modules.some(({ source }) => source.outline.hasComputedImport)) return folder.list().filter(isScript);
  // Packages that load routes or plugins by path need the TypeScript ones transpiled too.
  if (needsTranspiling(entry)) return folder.list().filter((file) => isScript(file) && needsTranspiling(file));
  return [];
}

function linkImports(folder: FunctionFolder, source: SourceFile, config: ProjectConfig): Module["imports"] {
  const aliases = [...config.subpathImports, ...aliasesFor(source, config)];
  return Object.fromEntries(
    [...source.outline.imports].map(([specifier, node]) => {
      const file = resolveImport(folder, source.file, specifier, aliases);
      return [specifier, { line: source.lineOf(node), ...(file && { file }) }];
    }),
  );
}

/**
 * TypeScript outside a `"type": "module"` package becomes CommonJS, as with tsc: such code takes named imports from
 * any package. Default imports work only between files of one format, so if one file must be a module, all stay so.
 */
async function settleFormats(folder: FunctionFolder, modules: Module[], configOf: ConfigOf): Promise<void> {
  const staysModule = modules.some(({ source, isNamed }) => isNamed && hasToBeModule(source));
  for (const module of modules) {
    const { file, transpiled, parsed, demandedFormat, outline } = module.source;
    if (!transpiled || parsed.format === "commonjs" || outline.mustBeModule) continue;
    if (demandedFormat === "commonjs" || (!demandedFormat && !staysModule)) {
      module.source = await SourceFile.read(folder, file, {
        compilerOptions: configOf(file).compilerOptions,
        format: "commonjs",
      });
      // The outline of the converted text no longer shows what the user exported and imported by name.
      Object.assign(module.source.outline, { exported: outline.exported, listens: outline.listens });
    }
  }
}

function hasToBeModule(source: SourceFile): boolean {
  if (!source.transpiled) return source.parsed.format === "module";
  return source.outline.mustBeModule || source.demandedFormat === "module";
}

function ignoreUsersFault(error: unknown): void {
  if (!(error instanceof FwError)) throw error;
}
