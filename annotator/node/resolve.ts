import { isBuiltin } from "node:module";
import path from "node:path";
import { exports as resolveExports } from "resolve.exports";
import type { FunctionFolder } from "../src/function-folder.ts";
import { type PathAlias, readPackageJson } from "./project-config.ts";

export const SCRIPT_EXTENSIONS = [".js", ".mjs", ".cjs", ".ts", ".mts", ".cts", ".tsx", ".jsx"];

export const extensionOf = (file: string): string => path.extname(file).toLowerCase();
export const isScript = (file: string): boolean =>
  SCRIPT_EXTENSIONS.includes(extensionOf(file)) && !/\.d\.[cm]?ts$/.test(file);
export const needsTranspiling = (file: string): boolean => /^\.([cm]?ts|[jt]sx)$/.test(extensionOf(file));

/** Finds a file as `require` or TypeScript would: with its extension left out, as a folder, or `.js` for `.ts`. */
export function resolveFile(folder: FunctionFolder, target: string, preferTypeScript = false): string | undefined {
  const asFile = (name: string): string[] => {
    const plain = ["", ".js", ".json", ".mjs", ".cjs"].map((extension) => name + extension);
    const stem = name.replace(/\.jsx?$/, "");
    const typed = [name.replace(/\.([cm]?)js$/, ".$1ts"), `${stem}.ts`, `${stem}.tsx`, `${stem}.jsx`];
    return preferTypeScript ? [...typed, ...plain] : [...plain, ...typed, `${stem}.mts`, `${stem}.cts`];
  };
  const asFolder = (name: string): string[] => asFile(path.join(name, "index"));
  const file = target.endsWith("/") ? undefined : folder.locateFirst(asFile(target));
  if (file) return file;
  const main = readPackageJson(folder, target)?.main;
  const viaMain = main ? [...asFile(path.join(target, main)), ...asFolder(path.join(target, main))] : [];
  return folder.locateFirst([...viaMain, ...asFolder(target)]);
}

/** The user's own file that an import names, if it names one. */
export function resolveImport(
  folder: FunctionFolder,
  importer: string,
  specifier: string,
  aliases: PathAlias[],
): string | undefined {
  if (isBuiltin(specifier)) return undefined;
  const isRelative = /^\.\.?(\/|$)/.test(specifier);
  // A specifier that ends in `.` or `..` can only be a folder, so it gets a trailing slash.
  const targets = isRelative
    ? [path.join(path.dirname(importer), specifier.replace(/(^|\/)\.\.?$/, "$&/"))]
    : aliases.flatMap((alias) => expand(alias, specifier));
  for (const target of targets) {
    const file = resolveFile(folder, target, needsTranspiling(importer));
    if (file) return file.split(path.sep).includes("node_modules") ? undefined : file;
  }
  return undefined;
}

/** The real folder of an installed package, as a file in the folder `from` would find it. */
export function packageFolder(folder: FunctionFolder, from: string, name: string): string | undefined {
  const manifest = folder.locate(path.join(from, "node_modules", name, "package.json"));
  if (manifest) return path.dirname(manifest);
  return from === "." ? undefined : packageFolder(folder, path.dirname(from), name);
}

/**
 * The files that an import may mean, if it names a package whose folder is the user's own, such as a sibling in a
 * workspace. Node.js makes the choice between `import` and `require` itself, so both are given.
 */
export function filesOfSibling(folder: FunctionFolder, importer: string, specifier: string): string[] {
  const name = packageOf(specifier);
  const home = name && packageFolder(folder, path.dirname(importer), name);
  if (!name || !home || home.split(path.sep).includes("node_modules")) return [];
  const subpath = `.${specifier.slice(name.length)}`;
  const { exports } = readPackageJson(folder, home) ?? {};
  const targets = exports ? [false, true].flatMap((require) => exportedAs(exports, subpath, require)) : [subpath];
  return targets.flatMap((target) => resolveFile(folder, path.join(home, target)) ?? []);
}

function exportedAs(exports: unknown, subpath: string, require: boolean): readonly string[] {
  try {
    return resolveExports({ name: "sibling", exports }, subpath, { require }) || [];
  } catch {
    // The package does not export it that way. If the import is run after all, Node.js reports that.
    return [];
  }
}

function expand({ pattern, targets }: PathAlias, specifier: string): string[] {
  const [prefix = "", suffix] = pattern.split("*");
  if (suffix === undefined) return specifier === pattern ? targets : [];
  if (!specifier.startsWith(prefix) || !specifier.endsWith(suffix)) return [];
  const middle = specifier.slice(prefix.length, specifier.length - suffix.length);
  return targets.map((target) => target.replace("*", () => middle));
}

/** The npm package that a specifier names, if any. */
export function packageOf(specifier: string): string | undefined {
  const name = specifier.match(/^((?:@[\w-][\w.-]*\/)?\w[\w.-]*)(\/|$)/)?.[1];
  return isBuiltin(specifier) || name === "fireworks" ? undefined : name;
}
