/** The guest's Python, and the places in a function's folder where its agent looks for packages. */
import { globSync } from "node:fs";
import { basename, join } from "node:path";

/** The builder's PATH has Node's programs, then Python's. */
const PREFIX = join(process.env.PATH?.split(":")[1] ?? "", "..");

export const PYTHON = join(PREFIX, "bin/python3");
/** The virtual environment that a project's dependencies are installed into. */
export const VENV = ".fw/venv";
/** Packages that the function did not ask for by name. Those of its environment come first. */
export const PROVIDED_PACKAGES = ".fw/packages";

/** The guest has these already, in releases that work together. */
const COMPILER_STACK = "{numpy,numba,llvmlite}";
const PACKAGE_FOLDERS = `{.,${PROVIDED_PACKAGES},{${VENV},virtualenv}/lib/*/site-packages}`;

/** Such as `3.13`. */
export function pythonVersion(): string {
  const [folder = ""] = globSync("include/python3.*", { cwd: PREFIX });
  return basename(folder).replace("python", "");
}

export const sitePackagesIn = (root: string): string => join(root, VENV, `lib/python${pythonVersion()}/site-packages`);

/** Releases as requirements, such as `numpy==2.3.1`. */
function releasesIn(folder: string, pattern: string): string[] {
  return globSync(`${pattern}/${COMPILER_STACK}-*.{dist,egg}-info`, { cwd: folder }).map((path) =>
    basename(path).replace(/^(\w+)-([^-]+?)(?:-py[\d.]+)?\.\w+-info$/, "$1==$2"),
  );
}

export const guestCompilerStack = (): string[] => releasesIn(PREFIX, `lib/python${pythonVersion()}/site-packages`);

export function hasPackage(root: string, name: string): boolean {
  return globSync(`${PACKAGE_FOLDERS}/${name}{,.py}`, { cwd: root }).length > 0;
}

export function bringsOtherCompilerStack(root: string): boolean {
  const guests = guestCompilerStack();
  const same = releasesIn(root, PACKAGE_FOLDERS).filter((release) => guests.includes(release));
  const isSame = (name: string): boolean => same.some((release) => release.startsWith(`${name}==`));
  return ["numpy", "numba", "llvmlite"].some((name) => hasPackage(root, name) && !isSame(name));
}
