/** Which package manager a project uses, and how each is told to follow its lock file exactly. */
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { LOCK_FILES, type Packages, PNPM_WORKSPACE, specifiersOf } from "@fireworks/core/node-workspace";

export type ManagerName = keyof typeof LOCK_FILES;

export interface Manager {
  name: ManagerName;
  /** The package in npm's registry that has it. npm itself comes with Node.js. */
  release: string | undefined;
  lockFile: string | undefined;
}

export interface InstallPlan {
  withDevelopment: boolean;
  /** In a workspace, the folders of the members to install for, and their names. */
  members: { folder: string; name: string }[];
}

const NAMES = Object.keys(LOCK_FILES) as ManagerName[];
const YARN_BERRY = "@yarnpkg/cli-dist";
/** pnpm follows only lock files of its own time. These are by the major number of `lockfileVersion`. */
const PNPM_RELEASES: Record<string, string> = { 5: "7", 6: "8", 9: "10" };

/** How each manager says that the lock file and the manifest disagree. */
export const STALE_LOCK =
  /are in sync|is not up to date|OUTDATED_LOCKFILE|LOCKFILE_CONFIG_MISMATCH|lockfile needs to be updated|lockfile would have been|lockfile is frozen|in our cache|in offline mode/;

export function chooseManager(source: string, packages: Packages): Manager {
  const lockFileOf = (name: ManagerName) => LOCK_FILES[name].find((file) => existsSync(join(source, file)));
  const [, declaredName, declaredVersion] = /^(\w+)@(\d[\w.-]*)/.exec(packages.get(".")?.packageManager ?? "") ?? [];
  const declared = NAMES.find((name) => name === declaredName);
  const specifiers = [...packages.values()].flatMap((manifest) => Object.values(specifiersOf(manifest)));
  const needsPnpm =
    existsSync(join(source, PNPM_WORKSPACE)) || specifiers.some((text) => text.startsWith("workspace:"));

  const locked = [declared ?? [], ...NAMES].flat().find(lockFileOf);
  const name = locked ?? declared ?? (needsPnpm ? "pnpm" : "npm");
  const lockFile = lockFileOf(name);
  const lock = lockFile && name !== "npm" ? readFileSync(join(source, lockFile), "utf8") : "";
  return { name, lockFile, release: releaseOf(name, name === declared ? declaredVersion : undefined, lock) };
}

/** Of a lock file only the header is looked at, to tell which release wrote it. */
function releaseOf(name: ManagerName, version: string | undefined, lock: string): string | undefined {
  if (name === "npm") return undefined;
  if (name === "bun") return `bun@${version ?? "1"}`;
  if (name === "pnpm") {
    const [, format = "9"] = /lockfileVersion: '?(\d+)/.exec(lock) ?? [];
    // From release 11 on, the file may hold two YAML documents.
    const usual = /^\W?---/.test(lock) ? undefined : PNPM_RELEASES[format];
    return `pnpm@${version ?? usual ?? "latest"}`;
  }
  if (version) return version.startsWith("1.") ? `yarn@${version}` : `${YARN_BERRY}@${version}`;
  const [, format] = /^__metadata:\s+version: (\d+)/m.exec(lock) ?? [];
  return format ? `${YARN_BERRY}@${Number(format) < 8 ? 3 : 4}` : "yarn@1";
}

/** A function loads its packages from plain folders, whatever the project prefers. */
export function variablesOf({ name, release }: Manager, scratch: string): Record<string, string> {
  if (name === "npm") return {};
  // Older releases of node-gyp know only this name for the place of Node's headers. npm warns of it.
  const headers = { npm_config_nodedir: dirname(dirname(process.execPath)) };
  if (name === "pnpm") {
    const store = join(scratch, "pnpm-store");
    return {
      ...headers,
      npm_config_store_dir: store,
      pnpm_config_store_dir: store,
      pnpm_config_verify_deps_before_run: "false",
    };
  }
  if (!release?.startsWith(YARN_BERRY)) return headers;
  return {
    ...headers,
    YARN_NODE_LINKER: "node-modules",
    YARN_ENABLE_GLOBAL_CACHE: "true",
    YARN_ENABLE_HARDENED_MODE: "0",
  };
}

/** The arguments of each command that an install takes. */
export function installCommands({ name, release, lockFile }: Manager, plan: InstallPlan): string[][] {
  const { withDevelopment, members } = plan;
  const flagIf = (condition: unknown, ...flags: string[]): string[] => (condition ? flags : []);
  switch (name) {
    case "npm": {
      const chosen = members.map(({ folder }) => `--workspace=./${folder}`);
      const scope = flagIf(members.length, "--include-workspace-root", ...chosen);
      return [[lockFile ? "ci" : "install", withDevelopment ? "--include=dev" : "--omit=dev", ...scope]];
    }
    case "pnpm": {
      const scope = flagIf(members.length, "--filter={.}", ...members.map(({ folder }) => `--filter={./${folder}}`));
      const strictness = lockFile ? "--frozen-lockfile" : "--no-frozen-lockfile";
      return [["install", strictness, "--reporter=append-only", ...flagIf(!withDevelopment, "--prod"), ...scope]];
    }
    case "bun": {
      const scope = flagIf(members.length, "--filter=./", ...members.map(({ folder }) => `--filter=./${folder}`));
      return [
        ["install", ...flagIf(lockFile, "--frozen-lockfile"), ...flagIf(!withDevelopment, "--omit=dev"), ...scope],
      ];
    }
    case "yarn": {
      if (!release?.startsWith(YARN_BERRY)) {
        const usual = ["--non-interactive", "--no-progress", "--ignore-engines", `--production=${!withDevelopment}`];
        if (!lockFile) return [["install", ...usual]];
        // --frozen-lockfile overlooks a workspace's members. Listing offline fails for whatever the lock does not have.
        const check = ["list", "--offline", "--silent", "--depth=0", "--pattern=!", "--ignore-engines"];
        return [check, ["install", ...usual, "--frozen-lockfile"]];
      }
      // Only a whole install checks the lock file, and only `focus` leaves the development packages out.
      const whole = ["install", lockFile ? "--immutable" : "--no-immutable"];
      const scope = members.length > 0 ? members.map((member) => member.name) : ["--all"];
      return withDevelopment
        ? [whole]
        : [
            [...whole, "--mode=skip-build"],
            ["workspaces", "focus", "--production", ...scope],
          ];
    }
  }
}
