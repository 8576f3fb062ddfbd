/**
 * Reads an npm, pnpm, Yarn or Bun workspace. `fw deploy` uses it to choose what to upload, and the builder to choose
 * what to install and to build. It is apart from the package's index, since most commands read no workspace.
 */
import { existsSync, globSync, readFileSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import { parse as parseYaml } from "yaml";
import { z } from "zod";
import { decodeFile } from "./decode-file.ts";
import { FwError } from "./errors.ts";

export const PNPM_WORKSPACE = "pnpm-workspace.yaml";
/** By the package manager that writes them. */
export const LOCK_FILES = {
  npm: ["npm-shrinkwrap.json", "package-lock.json"],
  pnpm: ["pnpm-lock.yaml"],
  yarn: ["yarn.lock"],
  bun: ["bun.lock", "bun.lockb"],
};

const Specifiers = z.record(z.string(), z.string()).optional();
const Patterns = z.array(z.string());
const PackageList = z.object({ packages: Patterns.nullish() }).transform(({ packages }) => packages ?? []);

/** A field that only describes the package counts as absent if it has the wrong type, as it does to npm. */
const lenient = <Schema extends z.ZodType>(schema: Schema) => schema.optional().catch(undefined);

const PackageManifest = z.looseObject({
  dependencies: Specifiers,
  devDependencies: Specifiers,
  optionalDependencies: Specifiers,
  peerDependencies: Specifiers,
  workspaces: Patterns.or(PackageList).optional(),
  name: lenient(z.string()),
  scripts: lenient(z.record(z.string(), z.unknown())),
  bin: lenient(z.string().or(z.record(z.string(), z.string()))),
  engines: lenient(z.object({ node: lenient(z.string()) })),
  packageManager: lenient(z.string()),
});
export type PackageManifest = z.infer<typeof PackageManifest>;

/** Manifests by their folder, relative to the workspace's root. The root's own is under ".". */
export type Packages = Map<string, PackageManifest>;

function readChecked<Schema extends z.ZodType>(
  root: string,
  file: string,
  parse: (text: string) => unknown,
  schema: Schema,
): z.infer<Schema> {
  const path = join(root, file);
  try {
    return schema.parse((existsSync(path) ? parse(decodeFile(readFileSync(path))) : undefined) ?? {});
  } catch (cause) {
    const fault = cause instanceof z.ZodError ? z.prettifyError(cause) : (cause as Error).message;
    throw new FwError("DEPENDENCIES_FAILED", `${file} cannot be read: ${fault}`, { cause });
  }
}

/** A folder with no package.json has an empty manifest. */
export function readManifest(root: string, folder = "."): PackageManifest {
  return readChecked(root, posix.join(folder, "package.json"), JSON.parse, PackageManifest);
}

/** The folders of the workspace's members. There are none if `root` is no workspace. */
export function memberFolders(root: string): string[] {
  const patterns = existsSync(join(root, PNPM_WORKSPACE))
    ? readChecked(root, PNPM_WORKSPACE, parseYaml, PackageList)
    : (readManifest(root).workspaces ?? []);
  const manifestsOf = (pattern: string): string => posix.join(pattern, "package.json");
  const wanted = patterns.filter((pattern) => !pattern.startsWith("!")).map(manifestsOf);
  const unwanted = patterns.filter((pattern) => pattern.startsWith("!")).map((text) => manifestsOf(text.slice(1)));
  return globSync(wanted, { cwd: root, exclude: ["**/node_modules", ...unwanted] })
    .map(dirname)
    .filter((folder) => folder !== "." && !folder.startsWith(".."))
    .sort();
}

export function readPackages(root: string): Packages {
  return new Map([".", ...memberFolders(root)].map((folder) => [folder, readManifest(root, folder)]));
}

/** All that a package asks for, to run or to be built. */
export const specifiersOf = (manifest: PackageManifest): Record<string, string> => ({
  ...manifest.devDependencies,
  ...manifest.peerDependencies,
  ...manifest.optionalDependencies,
  ...manifest.dependencies,
});

/** The folder, and the members that it depends on, however indirectly. Each comes after those that it depends on. */
export function withSiblings(packages: Packages, folder: string): string[] {
  const byName = new Map([...packages].map(([member, { name }]) => [name, member]));
  const seen = new Set<string>();
  const ordered: string[] = [];
  function visit(member: string | undefined): void {
    const manifest = member === undefined ? undefined : packages.get(member);
    if (member === undefined || !manifest || seen.has(member)) return;
    seen.add(member);
    for (const [name, specifier] of Object.entries(specifiersOf(manifest))) {
      // A sibling may be asked for by its path, or by its name under an alias.
      const [, path] = /^(?:workspace:|link:|file:)(\.\.?\/.*)$/.exec(specifier) ?? [];
      const [, aliased] = /^workspace:(@?[^@]+)@/.exec(specifier) ?? [];
      visit(path ? posix.join(member, path, ".") : byName.get(aliased ?? name));
    }
    ordered.push(member);
  }
  visit(folder);
  return ordered;
}
