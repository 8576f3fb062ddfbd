/** Chooses the files that a Node.js package manager is shown. */
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join, posix, relative } from "node:path";
import { FwError } from "@fireworks/core";
import { decodeFile } from "@fireworks/core/decode-file";
import { type Packages, PNPM_WORKSPACE, readManifest } from "@fireworks/core/node-workspace";
import npa from "npm-package-arg";
import { Inputs, isInside } from "../cached-install.ts";

const SETTINGS_FILES = [".npmrc", ".yarnrc", ".yarnrc.yml", "bunfig.toml", PNPM_WORKSPACE];
const OTHER_INPUTS = [".pnpmfile.cjs", ".pnpmfile.mjs", "patches", ".yarn/releases", ".yarn/plugins", ".yarn/patches"];

export function inputsOf(source: string, packages: Packages, lockFiles: string[], withSettings: boolean): Inputs {
  const inputs = new Inputs(source);
  for (const [folder, manifest] of packages) {
    inputs.set(posix.join(folder, "package.json"), withoutScripts(source, folder));
    // A member's programs are linked only if their files are there.
    const programs =
      folder === "." ? [] : Object.values(typeof manifest.bin === "string" ? [manifest.bin] : (manifest.bin ?? {}));
    for (const program of programs) inputs.add(posix.join(folder, program));
  }
  for (const file of lockFiles) {
    if (file.endsWith(".lockb")) inputs.add(file);
    else inputs.addText(file);
  }
  if (withSettings) {
    for (const file of SETTINGS_FILES) inputs.addText(file);
    for (const path of OTHER_INPUTS) inputs.add(path);
  }
  for (const path of localPackages(source, packages)) inputs.add(path);
  return inputs;
}

/** The project's own scripts need its source, so they run later, and a change to one installs nothing. */
function withoutScripts(source: string, folder: string): string {
  const file = join(source, folder, "package.json");
  const { scripts: _, devEngines: __, ...rest } = existsSync(file) ? JSON.parse(decodeFile(readFileSync(file))) : {};
  return `${JSON.stringify(rest, undefined, 2)}\n`;
}

/** The folders and tarballs of the source that are named as dependencies, and are not members of the workspace. */
function localPackages(source: string, packages: Packages): Set<string> {
  const found = new Set<string>();
  const manifests = [...packages];
  for (const [folder, manifest] of manifests) {
    const { dependencies, optionalDependencies, overrides, resolutions, devDependencies } = manifest;
    const needed = stringsIn([dependencies, optionalDependencies, overrides, resolutions]);
    for (const specifier of [...needed, ...stringsIn(devDependencies)]) {
      const path = pathIn(source, folder, specifier);
      if (path === undefined || found.has(path) || packages.has(path)) continue;
      if (!isInside(path) && needed.includes(specifier)) throw outside(folder, specifier);
      if (!isInside(path)) continue;
      found.add(path);
      manifests.push([path, readManifest(source, path)]);
    }
  }
  return found;
}

/** Asks npm's own parser whether the specifier names something on disk, and returns its path from the source's root. */
function pathIn(source: string, folder: string, specifier: string): string | undefined {
  try {
    const { type, fetchSpec } = npa.resolve(
      "any",
      specifier.replace(/^(?:link|portal):/, "file:"),
      join(source, folder),
    );
    return type === "file" || type === "directory" ? relative(source, fetchSpec as string) || "." : undefined;
  } catch {
    // It is no path. It may be another manager's, such as `workspace:*`, or the manager will refuse it and say why.
    return undefined;
  }
}

function stringsIn(value: unknown): string[] {
  return typeof value === "string" ? [value] : Object.values(value ?? {}).flatMap(stringsIn);
}

function outside(folder: string, specifier: string): FwError {
  const message = `${posix.join(folder, "package.json")} names ${specifier}, which is outside the function's folder.`;
  return new FwError("DEPENDENCIES_FAILED", message, {
    remedy: "Move that package into the folder or its workspace, or deploy with --include node_modules.",
  });
}

/**
 * Many projects keep a line in .npmrc for the token that they publish with. If the build was not given that variable,
 * the line is dropped, since a manager would refuse to run or would send the variable's name as the token.
 */
export function dropUnsetTokens(source: string, secrets: Record<string, string>): void {
  const file = join(source, ".npmrc");
  if (!existsSync(file)) return;
  const isUsable = (line: string): boolean => line.matchAll(/\$\{(\w+)\}/g).every(([, name = ""]) => name in secrets);
  writeFileSync(file, decodeFile(readFileSync(file)).split("\n").filter(isUsable).join("\n"));
}
