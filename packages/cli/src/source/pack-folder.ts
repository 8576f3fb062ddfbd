import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { join, posix } from "node:path";
import { FwError, HIGHEST_LIMITS } from "@fireworks/core";
import { Zip, ZipDeflate } from "fflate";
import { formatBytes } from "../format.ts";
import { REGISTRY_SETTINGS, withoutCredentials } from "./registry-settings.ts";
import { unreadable } from "./user-files.ts";
import type { Workspace } from "./workspace.ts";

export interface PackedFolder {
  zip: Buffer;
  paths: string[];
  /** What was left out that the user might miss. */
  notes: string[];
}

/** A file or a folder from elsewhere, and its path in the zip. */
export interface Addition {
  from: string;
  to: string;
}

interface Entry {
  /** Relative, and for a folder ending in a slash. */
  path: string;
  mode: number;
  /** Where it is read from, if that is not its path under the root. */
  source?: string;
  /** In place of what is in the file. */
  text?: string;
}

const CLUTTER = /^(?:\.(?:git|hg|svn|idea|vscode|tox|nox|DS_Store|(?:pytest|mypy|ruff)_cache)|__pycache__)$/;
/** What frameworks and package managers keep for their own next run. It can be larger than all the rest. */
const TOOL_STATE =
  /(?:^|\/)(?:\.next\/(?:cache|dev)|\.turbo|\.yarn\/(?:cache|unplugged|install-state\.gz)|\.pnp\.[\w.]+)$/;
const CREDENTIALS = /^(?:\.env(?:\.(?!example$|sample$).+)?|\.envrc|\.pypirc|\.netrc|\.aws|\.ssh)$/i;
const INSTALLER_MARKS = [".package-lock.json", ".modules.yaml", ".yarn-integrity", ".yarn-state.yml"];
const UNIX = 3;
/** Zip keeps local time, so a local date gives the same bytes in every time zone. */
const FIXED_TIME = new Date(2000, 0, 1);
/** The most that a zip without the Zip64 extension can count. */
const MAX_ENTRIES = 65_535;

/** The same files give the same bytes, whatever their times and the order on disk. */
export function packFolder(
  folder: string,
  include: string[],
  workspace?: Workspace,
  additions: Addition[] = [],
): PackedFolder {
  const root = workspace?.root ?? folder;
  const notes: string[] = [];
  const asked = include.flatMap((path) => [posix.join(path, "."), posix.join(workspace?.folder ?? ".", path, ".")]);
  const own = listEntries(root, new Set(asked), notes, workspace);
  // Of two additions with the same path, the later one counts.
  const added = new Map(
    additions.flatMap((addition) => entriesOf(addition, notes)).map((entry) => [entry.path, entry]),
  );
  const entries = [...own, ...added.values()];
  if (entries.length > MAX_ENTRIES) throw tooLarge(root, `${MAX_ENTRIES} files, with its layers`);
  const chunks: Uint8Array[] = [];
  let zipBytes = 0;
  const zip = new Zip((error, chunk) => {
    if (error) throw error;
    chunks.push(chunk);
    zipBytes += chunk.length;
  });
  for (const { path, mode, text, source = join(root, path) } of entries) {
    // A zip keeps a Unix mode in the upper half of an entry's attributes.
    const file = Object.assign(new ZipDeflate(path), { mtime: FIXED_TIME, os: UNIX, attrs: mode * 2 ** 16 });
    zip.add(file);
    file.push(text === undefined ? reading(source, (at) => readFileSync(at)) : Buffer.from(text), true);
    if (zipBytes > HIGHEST_LIMITS.codeBytes) {
      throw tooLarge(root, `${formatBytes(HIGHEST_LIMITS.codeBytes)} when zipped`);
    }
  }
  zip.end();
  return { zip: Buffer.concat(chunks), paths: own.map(({ path }) => path), notes };
}

function entriesOf({ from, to }: Addition, notes: string[]): Entry[] {
  const stats = reading(from, (at) => statSync(at));
  if (!stats.isDirectory()) return [{ path: to, mode: stats.mode, source: from }];
  const entries = listEntries(from, new Set(["node_modules"]), notes, undefined);
  return entries.map((entry) => ({ ...entry, path: `${to}/${entry.path}`, source: join(from, entry.path) }));
}

/** Follows symbolic links, as `zip -r` does, since what they point to is not in the guest. */
function listEntries(root: string, include: Set<string>, notes: string[], workspace: Workspace | undefined): Entry[] {
  const entries: Entry[] = [];
  let bytes = 0;

  function visit(folder: string, ancestors: string[]): void {
    for (const name of reading(join(root, folder), (at) => readdirSync(at)).sort()) {
      const path = folder + name;
      const absolute = join(root, path);
      const isAskedFor = include.has(path) || include.has(name);
      if ((CLUTTER.test(name) || TOOL_STATE.test(path)) && !isAskedFor) continue;
      if (workspace && (!workspace.wants(path) || name === "node_modules")) continue;
      const reason = isAskedFor ? undefined : reasonToLeaveOut(root, path);
      const stats = existsSync(absolute) ? statSync(absolute) : undefined;
      if (reason) {
        notes.push(`Left out ${path}: ${reason}. --include ${path} adds it.`);
      } else if (stats?.isDirectory()) {
        const real = realpathSync(absolute);
        if (ancestors.some((ancestor) => `${ancestor}/`.startsWith(join(real, "/")))) {
          notes.push(`Left out ${path}: it links to a folder that holds it.`);
          continue;
        }
        entries.push({ path: `${path}/`, mode: stats.mode, text: "" });
        visit(`${path}/`, [...ancestors, real]);
      } else if (stats?.isFile() && REGISTRY_SETTINGS.test(name) && !isAskedFor) {
        const { text, hadSome } = withoutCredentials(absolute);
        entries.push({ path, mode: stats.mode, text });
        if (hadSome)
          notes.push(`Left out the credentials in ${path}. Name a variable there, and pass it with --build-secret.`);
      } else if (stats?.isFile()) {
        entries.push({ path, mode: stats.mode });
        bytes += stats.size;
      } else {
        notes.push(`Left out ${path}: it is a broken link, or not a plain file.`);
      }
      if (bytes > HIGHEST_LIMITS.unpackedBytes) throw tooLarge(root, formatBytes(HIGHEST_LIMITS.unpackedBytes));
      if (entries.length > MAX_ENTRIES) throw tooLarge(root, `${MAX_ENTRIES} files`);
    }
  }

  visit("", [realpathSync(root)]);
  return entries;
}

function reasonToLeaveOut(root: string, path: string): string | undefined {
  const holds = (name: string) => existsSync(join(root, path, name));
  if (path.includes("node_modules/")) return undefined;
  // OpenWhisk's convention is to ship a folder named virtualenv on purpose.
  if (path !== "virtualenv" && (holds("pyvenv.cfg") || holds("conda-meta"))) return "it is a virtual environment";
  if (CREDENTIALS.test(posix.basename(path))) return "it may hold credentials";
  // A workspace's members have one each, whose links lead into the root's.
  const isOfAPackage = posix.basename(path) === "node_modules" && existsSync(join(root, path, "../package.json"));
  return isOfAPackage && isInstalled(root) ? "dependencies are installed for the guest from package.json" : undefined;
}

/** Whether a package manager has made the root's node_modules, and not the user by hand. Bun leaves no mark in it. */
function isInstalled(root: string): boolean {
  const marks = [...INSTALLER_MARKS.map((name) => `node_modules/${name}`), "bun.lock", "bun.lockb"];
  return marks.some((mark) => existsSync(join(root, mark)));
}

function reading<Value>(path: string, read: (path: string) => Value): Value {
  try {
    return read(path);
  } catch (cause) {
    throw unreadable(path, cause);
  }
}

function tooLarge(root: string, limit: string): FwError {
  return new FwError("TOO_LARGE", `${root} holds more than ${limit}.`, {
    remedy: "Deploy a folder with only the function's own files. Dependencies are installed for you.",
  });
}
