/** package.json and tsconfig.json are read here and never by esbuild, which would follow them out of the folder. */
import path from "node:path";
import { type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import { z } from "zod";
import type { FunctionFolder } from "../src/function-folder.ts";
import { sourceError } from "../src/source-error.ts";

const MAX_EXTENDS_DEPTH = 8;

const lenient = <T extends z.ZodType>(schema: T) => schema.optional().catch(undefined);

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
  return found ? found.type === "module" : directory !== "." && isInModulePackage(folder, directory);
}

export function readProjectConfig(folder: FunctionFolder, withTsconfig: boolean): ProjectConfig {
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
  if (withTsconfig) inherit(folder.locate("tsconfig.json"));

  const pathAliases = Object.entries(paths?.patterns ?? {}).map(([pattern, targets]) => ({
    pattern,
    targets: targets.map((target) => path.join(base ?? paths?.directory ?? ".", target)),
  }));
  if (base !== undefined) pathAliases.push({ pattern: "*", targets: [path.join(base, "*")] });
  const subpathImports = Object.entries(readPackageJson(folder, ".")?.imports ?? {}).flatMap(([pattern, target]) =>
    typeof target === "string" && target.startsWith("./") ? [{ pattern, targets: [target] }] : [],
  );
  return {
    compilerOptions,
    pathAliases: pathAliases.sort(mostSpecificFirst),
    subpathImports: subpathImports.sort(mostSpecificFirst),
  };
}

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
