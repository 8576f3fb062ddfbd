/** package.json and tsconfig.json are read here and never by esbuild, which would follow them out of the folder. */
import path from "node:path";
import { type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import { z } from "zod";
import type { FunctionFolder } from "../src/function-folder.ts";
import { sourceError } from "../src/source-error.ts";

const MAX_EXTENDS_DEPTH = 8;

/** A field of the wrong type counts as absent, so that a mistake in one field does not hide the others. */
function lenient<T extends z.ZodType>(schema: T): z.ZodCatch<z.ZodOptional<T>> {
  return schema.optional().catch(undefined);
}

const PackageJson = z
  .object({
    main: lenient(z.string()),
    type: lenient(z.string()),
    scripts: lenient(z.record(z.string(), z.unknown())),
    bin: lenient(z.string().or(z.record(z.string(), z.string()))),
    dependencies: lenient(z.record(z.string(), z.unknown())),
    devDependencies: lenient(z.record(z.string(), z.unknown())),
    exports: z.unknown().optional(),
    imports: lenient(z.record(z.string(), z.unknown())),
  })
  .catch({});
export type PackageJson = z.infer<typeof PackageJson>;

const Tsconfig = z
  .object({
    extends: lenient(z.string().or(z.array(z.string()))),
    compilerOptions: lenient(
      z.looseObject({
        baseUrl: lenient(z.string()),
        outDir: lenient(z.string()),
        rootDir: lenient(z.string()),
        paths: lenient(z.record(z.string(), z.array(z.string()))),
      }),
    ),
  })
  .catch({});

/** A pattern with at most one `*`, and the paths that it stands for. */
export interface PathAlias {
  pattern: string;
  targets: string[];
}

export interface ProjectConfig {
  compilerOptions: Record<string, unknown>;
  /** From tsconfig.json, for TypeScript files and for what tsc has made of them. */
  pathAliases: PathAlias[];
  /** Where tsc writes, and the folders whose layout that may have, the likeliest first. */
  built: { outDir: string; rootDirs: string[] } | undefined;
  /** The `#name` imports of package.json. */
  subpathImports: PathAlias[];
}

export function readPackageJson(folder: FunctionFolder, directory: string): PackageJson | undefined {
  const json = readJson(folder, path.join(directory, "package.json"));
  return json === undefined ? undefined : PackageJson.parse(json);
}

/** Whether the nearest package.json makes a `.js` file an ES module. */
export function isInModulePackage(folder: FunctionFolder, file: string): boolean {
  const directory = path.dirname(file);
  const found = readPackageJson(folder, directory);
  if (found) return found.type === "module";
  return directory !== "." && isInModulePackage(folder, directory);
}

/** The configuration of the package in `directory`. Without `isStrict`, a broken tsconfig.json counts as none. */
export function readProjectConfig(folder: FunctionFolder, directory: string, isStrict = true): ProjectConfig {
  const subpathImports = readSubpathImports(folder, directory);
  try {
    return { ...readTsconfig(folder, folder.locate(path.join(directory, "tsconfig.json"))), subpathImports };
  } catch (error) {
    if (isStrict) throw error;
    return { ...readTsconfig(folder, undefined), subpathImports };
  }
}

/** The places where tsc may have put what it made of a path of the source. */
export function builtCounterparts({ built }: ProjectConfig, file: string): string[] {
  if (!built) return [];
  const inside = built.rootDirs.map((rootDir) => path.relative(rootDir, file)).filter((rest) => !rest.startsWith(".."));
  return inside.map((rest) => path.join(built.outDir, rest));
}

/** Merges a tsconfig.json with the files that it extends. With no file, there are no options and no aliases. */
function readTsconfig(folder: FunctionFolder, first: string | undefined): Omit<ProjectConfig, "subpathImports"> {
  const compilerOptions: Record<string, unknown> = {};
  let base: string | undefined;
  let outDir: string | undefined;
  let rootDir: string | undefined;
  let paths: { directory: string; patterns: Record<string, string[]> } | undefined;
  const seen = new Set<string>();
  const inherit = (file: string | undefined): void => {
    if (!file || seen.has(file) || seen.size > MAX_EXTENDS_DEPTH) return;
    seen.add(file);
    const config = Tsconfig.parse(readJson(folder, file));
    const directory = path.dirname(file);
    for (const parent of [config.extends ?? []].flat()) {
      const homes = parent.startsWith(".") ? [directory] : [path.join(directory, "node_modules"), "node_modules"];
      const names = homes.map((home) => path.join(home, parent));
      inherit(folder.locateFirst(names.flatMap((name) => [name, `${name}.json`, path.join(name, "tsconfig.json")])));
    }
    const { baseUrl, paths: patterns, ...rest } = config.compilerOptions ?? {};
    Object.assign(compilerOptions, rest);
    if (baseUrl !== undefined) base = path.join(directory, baseUrl);
    if (rest.outDir !== undefined) outDir = path.join(directory, rest.outDir);
    if (rest.rootDir !== undefined) rootDir = path.join(directory, rest.rootDir);
    if (patterns) paths = { directory, patterns };
  };
  inherit(first);

  const pathAliases = Object.entries(paths?.patterns ?? {}).map(([pattern, targets]) => ({
    pattern,
    targets: targets.map((target) => path.join(base ?? paths?.directory ?? ".", target)),
  }));
  if (base !== undefined) pathAliases.push({ pattern: "*", targets: [path.join(base, "*")] });
  const home = path.dirname(first ?? ".");
  const rootDirs = rootDir === undefined ? [path.join(home, "src"), home] : [rootDir];
  const built = outDir === undefined ? undefined : { outDir, rootDirs };
  return { compilerOptions, pathAliases: pathAliases.sort(mostSpecificFirst), built };
}

function readSubpathImports(folder: FunctionFolder, directory: string): PathAlias[] {
  const aliases: PathAlias[] = [];
  for (const [pattern, target] of Object.entries(readPackageJson(folder, directory)?.imports ?? {})) {
    if (typeof target === "string" && target.startsWith("./"))
      aliases.push({ pattern, targets: [path.join(directory, target)] });
  }
  return aliases.sort(mostSpecificFirst);
}

/** A pattern without `*` comes first, and then the ones with the most text before their `*`. */
function mostSpecificFirst(a: PathAlias, b: PathAlias): number {
  const fixedLength = ({ pattern }: PathAlias): number => (pattern.includes("*") ? pattern.indexOf("*") : 1e9);
  return fixedLength(b) - fixedLength(a);
}

function readJson(folder: FunctionFolder, file: string): unknown {
  const text = folder.read(file);
  if (text === undefined) return undefined;
  const errors: ParseError[] = [];
  const json: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (!errors[0]) return json;
  const line = text.slice(0, errors[0].offset).split("\n").length;
  throw sourceError({ file, line, message: `Not valid JSON (${printParseErrorCode(errors[0].error)})` }, text);
}
