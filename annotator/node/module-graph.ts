import { type AnnotatedFile, FwError } from "@fireworks/core";
import type { FunctionFolder } from "../src/function-folder.ts";
import { type ProjectConfig, readProjectConfig } from "./project-config.ts";
import { isScript, needsTranspiling, resolveImport } from "./resolve.ts";
import { SourceFile } from "./source-file.ts";

/** Files that no import names are read on the chance that they are loaded, so there is a bound on how many. */
const MAX_UNNAMED_FILES = 500;

export interface Module {
  source: SourceFile;
  imports: AnnotatedFile["imports"];
  /** A chain of literal imports leads to it from the entry. */
  isNamed: boolean;
}

/** Reads the entry, which comes first, and every file of the user's that it may load. */
export async function readModules(folder: FunctionFolder, entry: string, warnings: string[]): Promise<Module[]> {
  const config = readProjectConfig(folder, needsTranspiling(entry));
  const { compilerOptions } = config;
  const modules: Module[] = [];
  const add = async (file: string, isNamed: boolean): Promise<Module> => {
    const source = await SourceFile.read(folder, file, { compilerOptions });
    const module = { source, imports: linkImports(folder, source, config), isNamed };
    modules.push(module);
    return module;
  };

  const named = new Set([entry]);
  for (const file of named) {
    const { imports } = await add(file, true);
    for (const link of Object.values(imports)) {
      if (link.file && isScript(link.file)) named.add(link.file);
    }
  }

  const unnamed = filesThatMayBeLoaded(folder, entry, modules).filter((file) => !named.has(file));
  if (unnamed.length > MAX_UNNAMED_FILES) {
    warnings.push(
      `Only ${MAX_UNNAMED_FILES} of the ${unnamed.length} source files that no import names were annotated. The others load as in plain Node.js.`,
    );
  }
  for (const file of unnamed.slice(0, MAX_UNNAMED_FILES)) {
    // If such a file is broken and is loaded after all, Node reports it.
    await add(file, false).catch(ignoreUsersFault);
  }

  await settleFormats(folder, modules, config);
  return modules;
}

/** The files that may be loaded even though no import names them. */
function filesThatMayBeLoaded(folder: FunctionFolder, entry: string, modules: Module[]): string[] {
  if (modules.some(({ source }) => source.outline.hasComputedImport)) return folder.list().filter(isScript);
  // Packages that load routes or plugins by path need the TypeScript ones transpiled too.
  if (needsTranspiling(entry)) return folder.list().filter((file) => isScript(file) && needsTranspiling(file));
  return [];
}

function linkImports(folder: FunctionFolder, source: SourceFile, config: ProjectConfig): Module["imports"] {
  const aliases = source.transpiled ? [...config.subpathImports, ...config.pathAliases] : config.subpathImports;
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
async function settleFormats(folder: FunctionFolder, modules: Module[], config: ProjectConfig): Promise<void> {
  const staysModule = modules.some(({ source, isNamed }) => isNamed && hasToBeModule(source));
  for (const module of modules) {
    const { file, transpiled, parsed, demandedFormat, outline } = module.source;
    if (!transpiled || parsed.format === "commonjs" || outline.mustBeModule) continue;
    if (demandedFormat === "commonjs" || (!demandedFormat && !staysModule)) {
      module.source = await SourceFile.read(folder, file, {
        compilerOptions: config.compilerOptions,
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
