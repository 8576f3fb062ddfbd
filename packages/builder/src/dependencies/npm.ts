import { existsSync, readFileSync } from "node:fs";
import { rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { FwError, LIMITS } from "@fireworks/core";
import { decodeFile } from "@fireworks/core/decode-file";
import { run } from "@fireworks/native";
import { GUEST_PATHS } from "@fireworks/sandbox";
import type { DependencyInstall } from "./contract.ts";
import {
  checkLocalPaths,
  INSTALL_SCRIPTS,
  LOCKFILES,
  Lock,
  Manifest,
  readJsonFile,
  specifiersOf,
} from "./npm-manifest.ts";
import { isRealFolder, layOver, linkTree } from "./trees.ts";

const MODULES = "node_modules";
const AWS_SDK = /^(?:aws-sdk|@aws-sdk\/[\w.-]+|@smithy\/[\w.-]+)$/;
const UNREAD_LOCKFILES = ["pnpm-lock.yaml", "bun.lock", "bun.lockb"];
const NO_SCRIPTS = "Install scripts were not run: the process sandbox has no build VM to run them in.";

/** npm would run a git dependency's scripts, whatever it is told. */
const RUN_NOTHING = ["--ignore-scripts", "--allow-git=none"];
const FOR_THE_GUEST = ["--os=linux", "--cpu=x64", "--libc=glibc", "--omit=dev"];
const QUIETLY = ["--no-audit", "--no-fund", "--no-update-notifier", "--loglevel=error"];

const npm = (prefix: string): [string, string] => [
  `${prefix}/bin/node`,
  `${prefix}/lib/node_modules/npm/bin/npm-cli.js`,
];

/** Leaves the function's packages in its node_modules. One that was uploaded is kept as it is. */
export async function installNodePackages(install: DependencyInstall): Promise<void> {
  const { root, imports, warn } = install;
  const isUploaded = existsSync(join(root, MODULES));
  const manifest = isUploaded ? {} : readJsonFile(root, "package.json", Manifest);
  const declared = specifiersOf(manifest);
  // Lambda provides the AWS SDK, so functions that were written for it import the SDK without declaring it.
  const added = imports.filter(
    (name) => AWS_SDK.test(name) && !declared[name] && !existsSync(join(root, MODULES, name)),
  );
  const wanted = {
    ...manifest,
    dependencies: { ...Object.fromEntries(added.map((name) => [name, "*"])), ...manifest.dependencies },
  };
  if (isUploaded) {
    if (added.length > 0) await addBesideUploaded(install, wanted);
    return;
  }

  const hasOwnScripts =
    existsSync(join(root, "binding.gyp")) || INSTALL_SCRIPTS.some((name) => manifest.scripts?.[name]);
  if (Object.keys(specifiersOf(wanted)).length === 0 && !manifest.workspaces && !hasOwnScripts) return;
  const lockfiles = LOCKFILES.filter((name) => existsSync(join(root, name)));
  const unread = UNREAD_LOCKFILES.find((name) => existsSync(join(root, name)));
  if (unread && lockfiles.length === 0) {
    warn(`${unread} is not read, so versions follow package.json. \`npm install --package-lock-only\` pins them.`);
  }
  const hasLocalPaths = checkLocalPaths(root);
  if (hasLocalPaths || hasOwnScripts) await installInPlace(install, wanted, hasOwnScripts);
  else await installCached(install, wanted, lockfiles);
}

async function installCached(
  install: DependencyInstall,
  { scripts: _, ...manifest }: Manifest,
  lockfiles: string[],
): Promise<void> {
  const { root, cache, build, warn } = install;
  const locks = lockfiles.map((name) => [name, decodeFile(readFileSync(join(root, name)))] as const);
  const cached = await cache.ensure([manifest, locks, build !== undefined], async (folder) => {
    for (const [name, text] of locks) await writeFile(join(folder, name), text);
    await fetchPackages(install, folder, manifest);
    if (build && scriptedPackages(folder).length > 0) await layOver(await runScripts(install, folder), folder);
  });
  if (!build && scriptedPackages(cached).length > 0) warn(NO_SCRIPTS);
  if (isRealFolder(join(cached, MODULES))) await linkTree(join(cached, MODULES), join(root, MODULES));
}

/** For packages that depend on the function's own files, and so cannot be cached. */
async function installInPlace(install: DependencyInstall, manifest: Manifest, hasOwnScripts: boolean): Promise<void> {
  const { root, scratch, build, warn } = install;
  // npm would obey the function's .npmrc, and rewrite the other files. So the originals are put back afterwards.
  const setAside = [".npmrc", "package.json", ...LOCKFILES].filter((name) => existsSync(join(root, name)));
  for (const name of setAside) {
    const bytes = readFileSync(join(root, name));
    await writeFile(join(scratch, name), bytes);
    await rm(join(root, name));
    if (name !== ".npmrc") await writeFile(join(root, name), decodeFile(bytes));
  }
  await fetchPackages(install, root, manifest);
  for (const name of setAside) await rename(join(scratch, name), join(root, name));

  if (!hasOwnScripts && scriptedPackages(root).length === 0) return;
  if (build) await layOver(await runScripts(install, root), root);
  else warn(NO_SCRIPTS);
}

/** Each added package keeps its own dependencies inside it, so none clashes with an uploaded one. */
async function addBesideUploaded(install: DependencyInstall, manifest: Manifest): Promise<void> {
  const { root, scratch, cache } = install;
  const flag = "--install-strategy=shallow";
  const cached = await cache.ensure([manifest, flag], (folder) => fetchPackages(install, folder, manifest, flag));
  await linkTree(join(cached, MODULES), join(scratch, MODULES));
  await layOver(scratch, root);
}

async function fetchPackages(
  { assets, stages, signal }: DependencyInstall,
  folder: string,
  manifest: Manifest,
  ...flags: string[]
): Promise<void> {
  await writeFile(join(folder, "package.json"), JSON.stringify(manifest));
  const [node, cli] = npm(assets.nodePrefix);
  const args = [cli, "install", `--prefix=${folder}`, ...RUN_NOTHING, ...FOR_THE_GUEST, ...QUIETLY, ...flags];
  try {
    await stages.run("fetch dependencies", () =>
      run(node, args, { cwd: folder, timeoutMs: LIMITS.dependenciesMs, signal }),
    );
  } catch (cause) {
    signal.throwIfAborted();
    throw npmFailure(cause, folder);
  }
}

/** Quotes npm's own error lines, without the host's paths. */
function npmFailure(cause: unknown, folder: string): FwError {
  const lines = FwError.from(cause).message.replaceAll(`${folder}/`, "").split("\n");
  const errors = lines.filter((line) => /^npm error ./.test(line) && !line.includes("complete log"));
  const report = (errors.length > 0 ? errors : lines).join("\n");
  const remedy = errors.some((line) => line.includes("EALLOWGIT"))
    ? "Depend on a published version or a tarball's URL, or deploy with --include node_modules."
    : undefined;
  return new FwError("DEPENDENCIES_FAILED", `npm could not install the dependencies:\n${report}`, { remedy, cause });
}

function scriptedPackages(folder: string): string[] {
  return Object.entries(readJsonFile(folder, `${MODULES}/.package-lock.json`, Lock).packages)
    .filter(([path, { hasInstallScript }]) => hasInstallScript || existsSync(join(folder, path, "binding.gyp")))
    .map(([path]) => path);
}

function runScripts({ build, stages }: DependencyInstall, folder: string): Promise<string> {
  if (!build) throw new Error("There is no build VM.");
  // node-gyp would otherwise download Node's headers.
  const env = { npm_config_nodedir: GUEST_PATHS.nodePrefix, CC: "gcc", CXX: "g++" };
  const argv = [...npm(GUEST_PATHS.nodePrefix), "rebuild", "--no-bin-links", ...QUIETLY];
  return stages.run("run install scripts in a build VM", () => build({ folder, argv, env }));
}
