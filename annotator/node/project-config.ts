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
    scripts: lenient(z.object({ start: lenient(z.string()) })),
    imports: lenient(z.record(z.string(), z.unknown())),
  })
  .catch({});

const Tsconfig = z
  .object({
    extends: lenient(z.string().or(z.array(z.string()))),
    compilerOptions: lenient(
      z.looseObject({ baseUrl: lenient(z.string()), paths: lenient(z.record(z.string(), z.array(z.string()))) }),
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
  /** From tsconfig.json, for TypeScript files only. */
  pathAliases: PathAlias[];
  /** The `#name` imports of package.json. */
  subpathImports: PathAlias[];
}

export function readPackageJson(folder: FunctionFolder, directory: string): z.infer<typeof PackageJson> | undefined {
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

export function readProjectConfig(folder: FunctionFolder, withTsconfig: boolean): ProjectConfig {
  const { compilerOptions, pathAliases } = readTsconfig(
    folder,
    withTsconfig ? folder.locate("tsconfig.json") : undefined,
  );
  return { compilerOptions, pathAliases, subpathImports: readSubpathImports(folder) };
}

/** Merges a tsconfig.json with the files that it extends. With no file, there are no options and no aliases. */
function readTsconfig(folder: FunctionFolder, first: string | undefined): Omit<ProjectConfig, "subpathImports"> {
  const compilerOptions: Record<string, unknown> = {};
  let base: string | undefined;
  let paths: { directory: string; patterns: Record<string, string[]> } | undefined;
  const seen = new Set<string>();
  const inherit = (file: string | undefined): void => {
    if (!file || seen.has(file) || seen.size > MAX_EXTENDS_DEPTH) return;
    seen.add(file);
    const config = Tsconfig.parse(readJson(folder, file));
    const directory = path.dirname(file);
    for (const parent of [config.extends ?? []].flat()) {
      const name = path.join(parent.startsWith(".") ? directory : "node_modules", parent);
      inherit(folder.locateFirst([name, `${name}.json`, path.join(name, "tsconfig.json")]));
    }
    const { baseUrl, paths: patterns, ...rest } = config.compilerOptions ?? {};
    Object.assign(compilerOptions, rest);
    if (baseUrl !== undefined) base = path.join(directory, baseUrl);
    if (patterns) paths = { directory, patterns };
  };
  inherit(first);

  const pathAliases = Object.entries(paths?.patterns ?? {}).map(([pattern, targets]) => ({
    pattern,
    targets: targets.map((target) => path.join(base ?? paths?.directory ?? ".", target)),
  }));
  if (base !== undefined) pathAliases.push({ pattern: "*", targets: [path.join(base, "*")] });
  return { compilerOptions, pathAliases: pathAliases.sort(mostSpecificFirst) };
}

function readSubpathImports(folder: FunctionFolder): PathAlias[] {
  const aliases: PathAlias[] = [];
  for (const [pattern, target] of Object.entries(readPackageJson(folder, ".")?.imports ?? {})) {
    if (typeof target === "string" && target.startsWith("./")) aliases.push({ pattern, targets: [target] });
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
