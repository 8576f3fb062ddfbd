/** Chooses what to upload when a function is one package of a workspace. */
import { existsSync, realpathSync } from "node:fs";
import { dirname, join, posix, relative } from "node:path";
import { FwError } from "@fireworks/core";
import { LOCK_FILES, memberFolders, readPackages, withSiblings } from "@fireworks/core/node-workspace";

/** The root's own files that an install or a build may read. The rest of a repository stays where it is. */
const ROOT_SETTINGS =
  /^(?:package\.json|package-lock\.json|npm-shrinkwrap\.json|pnpm-.*\.yaml|yarn\.lock|bun\.lockb?|bunfig\.toml|\.npmrc|\.yarnrc(?:\.yml)?|\.pnpmfile\.[cm]js|\.nvmrc|\.node-version|(?:ts|js)config.*\.json|turbo\.json|nx\.json|[^/]+\.config\.[cm]?[jt]s|\.babelrc|\.swcrc)$/;
const ROOT_FOLDERS = ["patches", ".yarn/releases", ".yarn/plugins", ".yarn/patches"];

export interface Workspace {
  root: string;
  /** The function's package, relative to the root. */
  folder: string;
  /** The packages whose files are uploaded. */
  packed: string[];
  /** Whether to upload a path, or for a folder to look into it. */
  wants(path: string): boolean;
}

/** A package that has a lock file of its own, or whose node_modules is to be uploaded, stands alone. */
export function workspaceAround(path: string, include: string[]): Workspace | undefined {
  const own = realpathSync(path);
  const hasLockFile = Object.values(LOCK_FILES).some((names) => names.some((name) => existsSync(join(own, name))));
  if (!existsSync(join(own, "package.json")) || hasLockFile || include.includes("node_modules")) return undefined;
  for (let root = dirname(own); root !== dirname(root); root = dirname(root)) {
    if (hasMember(root, relative(root, own))) return describe(root, relative(root, own), include);
  }
  return undefined;
}

function hasMember(root: string, folder: string): boolean {
  try {
    return memberFolders(root).includes(folder);
  } catch (error) {
    // A broken package.json in some folder above, which has no lock file, is not this project's.
    const isProject = Object.values(LOCK_FILES).some((names) => names.some((name) => existsSync(join(root, name))));
    if (isProject) throw new FwError("BAD_REQUEST", `In ${root}, ${FwError.from(error).message}`);
    return false;
  }
}

function describe(root: string, folder: string, include: string[]): Workspace {
  const packages = readPackages(root);
  const packed = withSiblings(packages, folder).filter((member) => member !== ".");
  // A manager checks its lock file against the manifests of all members, even those that it does not install.
  const manifests = [...packages.keys()].map((member) => posix.join(member, "package.json"));
  const wanted = [...packed, ...manifests, ...ROOT_FOLDERS, ...include.map((path) => posix.join(folder, path, "."))];
  const isOnTheWay = (path: string): boolean =>
    wanted.some((other) => `${path}/`.startsWith(`${other}/`) || other.startsWith(`${path}/`));
  return { root, folder, packed, wants: (path) => ROOT_SETTINGS.test(path) || isOnTheWay(path) };
}
