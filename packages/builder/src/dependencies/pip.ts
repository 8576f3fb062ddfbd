import { existsSync, globSync, readdirSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { FwError, GUEST_CODE_ROOT, GUEST_NETWORK, LIMITS } from "@fireworks/core";
import { compilePython, removeTree, run } from "@fireworks/native";
import { GUEST_PATHS } from "@fireworks/sandbox";
import type { DependencyInstall } from "./contract.ts";
import { IndexMirror } from "./index-mirror.ts";
import { isFromTheIndex, readRequirements } from "./requirements.ts";
import { isRealFolder, layOver, linkTree } from "./trees.ts";

/** Where the agent looks, under the function's folder. */
const PACKAGES = ".fw/packages";
const REQUIREMENTS = ".fw-requirements.txt";
const WHEELS = ".fw-wheels";
const PUBLIC_INDEX = "https://pypi.org/simple";
const AWS_MODULES = ["boto3", "botocore"];
/** The guest has these already, and the JIT is built on its own copies. */
const COMPILER_STACK = ["numpy", "numba", "llvmlite"];

/** The guest's glibc is 2.41. pip takes these tags as they stand, and does not infer the older ones. */
const GLIBC_MINORS = Array.from({ length: 37 }, (_, index) => 41 - index);
const PLATFORMS = [...GLIBC_MINORS.map((minor) => `manylinux_2_${minor}`), "manylinux2014", "linux"];
const WHEELS_FOR_THE_GUEST = ["--only-binary=:all:", ...PLATFORMS.map((name) => `--platform=${name}_x86_64`)];
const QUIETLY = ["--quiet", "--no-input", "--disable-pip-version-check"];

/** Leaves the function's packages where its agent looks. Returns whether the guest's Numba can still be used. */
export async function installPythonPackages(install: DependencyInstall): Promise<{ keepsNumba: boolean }> {
  const { root, scratch, imports, cache } = install;
  const file = readdirSync(root).find((name) => name.toLowerCase() === "requirements.txt");
  const hasVirtualenv = existsSync(join(root, "virtualenv"));
  const lines = file && !hasVirtualenv ? readRequirements(root, file) : [];
  const bringsOwn = (name: string): boolean =>
    globSync([name, `${name}.py`, `${PACKAGES}/${name}`, `virtualenv/lib/*/site-packages/${name}`], { cwd: root })
      .length > 0;

  const add = async (wanted: string[]): Promise<void> => {
    const fill = (folder: string): Promise<void> => installInto(install, wanted, folder);
    const staged = join(scratch, "staged");
    await mkdir(join(staged, PACKAGES), { recursive: true });
    // Only plain names are cached. Any other line may name the function's own files, or a URL whose content changes.
    if (wanted.every(isFromTheIndex)) await linkTree(await cache.ensure(wanted, fill), join(staged, PACKAGES));
    else await fill(join(staged, PACKAGES));
    // What is there already was asked for by name, so it wins.
    const hasPackages = isRealFolder(join(root, ".fw")) && isRealFolder(join(root, PACKAGES));
    if (hasPackages) await layOver(join(root, PACKAGES), join(staged, PACKAGES));
    await layOver(staged, root);
  };
  if (lines.length > 0) await add(lines);
  if (AWS_MODULES.some((name) => imports.includes(name) && !bringsOwn(name))) await add(["boto3"]);
  return { keepsNumba: !COMPILER_STACK.some(bringsOwn) };
}

async function installInto(install: DependencyInstall, lines: string[], target: string): Promise<void> {
  const { assets, stages } = install;
  if (lines.every(isFromTheIndex)) {
    const missing = await fetchWheels(install, lines, target);
    if (missing) await buildFromSource(install, lines, target, missing);
  } else {
    await buildFromSource(install, lines, target, undefined);
  }

  // A package that the guest has in the same release is dropped, since the base snapshot has that copy imported.
  for (const { name, version } of guestCompilerStack(install)) {
    if (!existsSync(join(target, `${name}-${version}.dist-info`))) continue;
    for (const path of [name, `${name}.libs`, `${name}-${version}.dist-info`]) await removeTree(join(target, path));
  }
  await stages.run("compile dependencies to bytecode", () =>
    compilePython(assets.pythonPrefix, target, `${GUEST_CODE_ROOT}/${PACKAGES}`),
  );
}

function guestCompilerStack({ assets }: DependencyInstall): { name: string; version: string }[] {
  const pattern = `lib/python3.*/site-packages/{${COMPILER_STACK.join()}}-*.{dist,egg}-info`;
  return globSync(pattern, { cwd: assets.pythonPrefix }).map((path) => {
    const [, name = "", version = ""] = /(\w+)-([^-/]+?)(?:-py[\d.]+)?\.\w+-info$/.exec(path) ?? [];
    return { name, version };
  });
}

/** Returns pip's complaint if wheels alone cannot meet the requirements. */
function fetchWheels(install: DependencyInstall, lines: string[], target: string): Promise<FwError | undefined> {
  const { scratch, stages, signal } = install;
  return stages.run("fetch dependencies", async () => {
    const pins = guestCompilerStack(install).map(({ name, version }) => `${name}==${version}`);
    await writeFile(join(scratch, REQUIREMENTS), lines.join("\n"));
    await writeFile(join(scratch, "pins.txt"), pins.join("\n"));
    const attempt = (...args: string[]): Promise<FwError | undefined> =>
      pipInstall(install, target, ["-r", REQUIREMENTS, ...args]).then(() => undefined, FwError.from);
    // The guest's own numpy is preferred, where the requirements leave the choice open.
    let complaint = await attempt("-c", "pins.txt");
    if (complaint) complaint = await attempt();
    signal.throwIfAborted();
    return complaint;
  });
}

/** `missing` is pip's complaint, if the requirements are plain names for which wheels alone were not enough. */
async function buildFromSource(
  install: DependencyInstall,
  lines: string[],
  target: string,
  missing: FwError | undefined,
): Promise<void> {
  const { root, scratch, build, stages } = install;
  using mirror = await IndexMirror.open(await hostIndexUrl(install));
  if (missing && !(await sourceMayHelp(mirror, missing))) throw missing;
  if (!build) {
    const message = `The requirements need a build, and the process sandbox has no build VM. ${missing?.message ?? ""}`;
    throw new FwError("DEPENDENCIES_FAILED", message, {
      remedy: "Unset FW_VMM, or require only packages that have wheels.",
    });
  }

  // What is cached must not depend on the function's own files, so it is not shown them.
  const folder = join(scratch, "source");
  await (missing ? mkdir(folder) : linkTree(root, folder));
  await removeTree(join(folder, REQUIREMENTS));
  await writeFile(join(folder, REQUIREMENTS), lines.join("\n"));
  const { hostName } = GUEST_NETWORK;
  const env = {
    PIP_INDEX_URL: `http://${hostName}:${mirror.port}/simple`,
    PIP_TRUSTED_HOST: hostName,
    PIP_NO_CACHE_DIR: "1",
    PIP_DEFAULT_TIMEOUT: "120",
    // conda's Python remembers its own compilers, and paths of the host.
    CC: "gcc",
    CXX: "g++",
    LDSHARED: "gcc -shared",
    LDCXXSHARED: "g++ -shared",
  };
  const pip = [`${GUEST_PATHS.pythonPrefix}/bin/python3`, "-I", "-m", "pip"];
  const argv = [...pip, "wheel", ...QUIETLY, "--prefer-binary", "--wheel-dir", WHEELS, "-r", REQUIREMENTS];
  const changes = await stages.run("build dependencies in a build VM", () =>
    build({ folder, argv, env, hostPort: mirror.port }),
  );
  const wheels = globSync(`${WHEELS}/*.whl`, { cwd: changes, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = wheels.map(({ parentPath, name }) => join(parentPath, name));
  if (paths.length > 0) await pipInstall(install, target, ["--no-index", "--no-deps", ...paths]);
}

/** A misspelt name should fail at once, without a build VM being started for it. */
async function sourceMayHelp(mirror: IndexMirror, complaint: FwError): Promise<boolean> {
  const [, name] = /No matching distribution found for ([\w.-]+)/.exec(complaint.message) ?? [];
  if (!name) return complaint.message.includes("ResolutionImpossible");
  // If the index cannot be asked, a build could fetch nothing either, and pip's complaint is what the user is shown.
  return mirror.offersSource(name).catch(() => false);
}

/** This is safe on the host, since installing a wheel only unpacks it. */
async function pipInstall(install: DependencyInstall, target: string, args: string[]): Promise<void> {
  try {
    const options = ["--no-compile", "--no-warn-conflicts", "--root-user-action=ignore", "--target", target];
    await hostPip(install, ["install", ...QUIETLY, ...WHEELS_FOR_THE_GUEST, ...options, ...args]);
  } catch (cause) {
    const lines = FwError.from(cause).message.split("\n").slice(1);
    const report = lines.map((line) => (line.length > 300 ? `${line.slice(0, 300)}...` : line)).join("\n");
    throw new FwError("DEPENDENCIES_FAILED", `pip could not install the requirements:\n${report}`, { cause });
  }
}

async function hostIndexUrl(install: DependencyInstall): Promise<string> {
  const settings = await hostPip(install, ["config", "list"]);
  const scopes = [":env:", "install", "global"].map((scope) => new RegExp(`^${scope}\\.index-url='(.+)'$`, "m"));
  return scopes.map((scope) => scope.exec(settings)?.[1]).find(Boolean) ?? PUBLIC_INDEX;
}

function hostPip({ assets, scratch, signal }: DependencyInstall, args: string[]): Promise<string> {
  const python = join(assets.pythonPrefix, "bin/python3");
  return run(python, ["-I", "-m", "pip", ...args], { cwd: scratch, timeoutMs: LIMITS.dependenciesMs, signal });
}
