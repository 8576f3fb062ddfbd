import { existsSync, globSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { FwError } from "@fireworks/core";
import { decodeFile } from "@fireworks/core/decode-file";
import npa from "npm-package-arg";
import { z } from "zod";

export const LOCKFILES = ["npm-shrinkwrap.json", "package-lock.json", "yarn.lock"];
export const INSTALL_SCRIPTS = ["preinstall", "install", "postinstall"];

const Specifiers = z.record(z.string(), z.string()).optional();

/** What decides the packages that a function runs with. */
export const Manifest = z.object({
  dependencies: Specifiers,
  optionalDependencies: Specifiers,
  peerDependencies: Specifiers,
  peerDependenciesMeta: z.unknown().optional(),
  overrides: z.unknown().optional(),
  workspaces: z
    .array(z.string())
    .or(z.object({ packages: z.array(z.string()) }).transform(({ packages }) => packages))
    .optional(),
  scripts: z.record(z.string(), z.unknown()).optional(),
});
export type Manifest = z.infer<typeof Manifest>;

const LockedPackage = z.object({ resolved: z.string().optional(), hasInstallScript: z.boolean().optional() });
export const Lock = z.object({ packages: z.record(z.string(), LockedPackage).default({}) });

/** Returns an empty value for a file that is not there. */
export function readJsonFile<Schema extends z.ZodType>(root: string, name: string, schema: Schema): z.infer<Schema> {
  const path = join(root, name);
  try {
    return schema.parse(existsSync(path) ? JSON.parse(decodeFile(readFileSync(path))) : {});
  } catch (cause) {
    const fault = cause instanceof z.ZodError ? z.prettifyError(cause) : (cause as Error).message;
    throw new FwError("DEPENDENCIES_FAILED", `${name} cannot be read: ${fault}`, { cause });
  }
}

export const specifiersOf = (manifest: Manifest): Record<string, string> => ({
  ...manifest.peerDependencies,
  ...manifest.optionalDependencies,
  ...manifest.dependencies,
});

/** A path that one of the function's files gives to npm. */
interface LocalPath {
  /** The file that names it, from the function's folder. */
  file: string;
  /** As it is written there. */
  path: string;
  /** For a specifier, the absolute path that npm would read. */
  target?: string;
}

/** npm runs on the host, so no path that it is given may lead out of the function. Returns whether any is given. */
export function checkLocalPaths(root: string): boolean {
  const own = pathsInManifest(root, "package.json");
  // npm reads the manifests of the function's other folders only if the first one names a path.
  const otherManifests = own.length > 0 ? globSync("*/**/package.json", { cwd: root }) : [];
  const lockfiles = LOCKFILES.filter((name) => name.endsWith(".json"));
  const paths = [
    ...own,
    ...otherManifests.flatMap((file) => pathsInManifest(root, file)),
    ...lockfiles.flatMap((file) => pathsInLockfile(root, file)),
  ];
  const outside = paths.find((path) => leavesRoot(root, path));
  if (outside) {
    const message = `${outside.file} names ${outside.path}, which is outside the function's folder.`;
    throw new FwError("DEPENDENCIES_FAILED", message, {
      remedy: "Move that package into the folder, or deploy with --include node_modules.",
    });
  }
  return own.length > 0;
}

function pathsInManifest(root: string, file: string): LocalPath[] {
  const manifest = readJsonFile(root, file, Manifest);
  const specifiers = stringsIn([specifiersOf(manifest), manifest.overrides]);
  const workspaces = manifest.workspaces ?? [];
  return [
    ...specifiers.flatMap((specifier) => pathInSpecifier(root, file, specifier) ?? []),
    ...workspaces.map((path) => ({ file, path })),
  ];
}

/** A lockfile says where each package is put, and where it comes from. */
function pathsInLockfile(root: string, file: string): LocalPath[] {
  const paths: LocalPath[] = [];
  for (const [path, { resolved }] of Object.entries(readJsonFile(root, file, Lock).packages)) {
    paths.push({ file, path });
    const source = resolved ? pathInSpecifier(root, file, resolved) : undefined;
    if (source) paths.push(source);
  }
  return paths;
}

/** Asks npm's own parser whether the specifier names a folder or a tarball on disk. */
function pathInSpecifier(root: string, file: string, specifier: string): LocalPath | undefined {
  let parsed: npa.Result;
  try {
    parsed = npa.resolve("any-name", specifier, join(root, dirname(file)));
  } catch {
    // It is no path. npm either refuses it too and says why, or it is an override's reference, such as `$react`.
    return undefined;
  }
  if (parsed.type !== "file" && parsed.type !== "directory") return undefined;
  return { file, path: specifier.replace(/^file:/i, ""), target: parsed.fetchSpec as string };
}

/**
 * A path must stay inside both as npm resolves it and as it is spelt. The spelling counts because workspaces and a
 * lockfile's keys are no specifiers, and because releases of npm differ on escapes and backslashes.
 */
function leavesRoot(root: string, { file, path, target }: LocalPath): boolean {
  if (target !== undefined && climbsOut(relative(root, target))) return true;
  const unescaped = path.replace(/%2e/gi, ".").replace(/%2f|%5c|\\/gi, "/");
  return /^[/~]/.test(unescaped) || climbsOut(join(dirname(file), unescaped));
}

const climbsOut = (normalizedPath: string): boolean => normalizedPath.split("/")[0] === "..";

function stringsIn(value: unknown): string[] {
  return typeof value === "string" ? [value] : Object.values(value ?? {}).flatMap(stringsIn);
}
