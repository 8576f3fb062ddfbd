import { existsSync, globSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { FwError } from "@fireworks/core";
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
    return schema.parse(existsSync(path) ? JSON.parse(readFileSync(path, "utf8").replace(/^\uFEFF/, "")) : {});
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

/** The path that a specifier names, by npm's rules, if it names one. */
function localPath(specifier: string): string | undefined {
  const isTarball = /\.(?:tgz|tar\.gz|tar)$/i.test(specifier) && !/^https?:/i.test(specifier);
  return isTarball || /^(?:file:|\.|~\/|\/)/i.test(specifier) ? specifier.replace(/^file:/i, "") : undefined;
}

function leavesRoot(folder: string, path: string): boolean {
  const plain = path.replace(/%2e/gi, ".").replace(/%2f|%5c|\\/gi, "/");
  return /^(?:\/|~)/.test(plain) || posix.join(folder, plain).split("/")[0] === "..";
}

const stringsIn = (value: unknown): string[] =>
  typeof value === "string" ? [value] : Object.values(value ?? {}).flatMap(stringsIn);

/** npm runs on the host, so no path that it is given may lead out of the function. Returns whether any is given. */
export function checkLocalPaths(root: string): boolean {
  const paths: { file: string; path: string }[] = [];
  const add = (file: string, found: (string | undefined)[]): void =>
    void paths.push(...found.flatMap((path) => (path === undefined ? [] : [{ file, path }])));
  const addManifest = (file: string): void => {
    const manifest = readJsonFile(root, file, Manifest);
    add(file, [
      ...stringsIn([specifiersOf(manifest), manifest.overrides]).map(localPath),
      ...(manifest.workspaces ?? []),
    ]);
  };
  addManifest("package.json");
  const isLocal = paths.length > 0;
  if (isLocal) for (const file of globSync("*/**/package.json", { cwd: root })) addManifest(file);
  for (const file of LOCKFILES.filter((name) => name.endsWith(".json"))) {
    for (const [place, { resolved }] of Object.entries(readJsonFile(root, file, Lock).packages)) {
      add(file, [place, resolved && localPath(resolved)]);
    }
  }
  const outside = paths.find(({ file, path }) => leavesRoot(posix.dirname(file), path));
  if (outside) {
    throw new FwError(
      "DEPENDENCIES_FAILED",
      `${outside.file} names ${outside.path}, which is outside the function's folder.`,
      {
        remedy: "Move that package into the folder, or deploy with --include node_modules.",
      },
    );
  }
  return isLocal;
}
