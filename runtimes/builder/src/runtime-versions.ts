/** Tells a project that asks for a Node.js or a Python other than the guest's. It is built and run all the same. */
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { decodeFile } from "@fireworks/core/decode-file";
import type { Packages } from "@fireworks/core/node-workspace";
import * as pep440 from "@renovatebot/pep440";
import intersects from "semver/ranges/intersects.js";
import validRange from "semver/ranges/valid.js";
import type { Job } from "./job.ts";
import { pythonVersion } from "./python/environment.ts";

/** Where a version is asked for, and what that place says. */
type Wishes = Record<string, string | undefined>;

function firstLineOf({ source, workFolder }: Job, name: string): string | undefined {
  const file = [join(source, workFolder, name), join(source, name)].find((path) => existsSync(path));
  return file && /^\s*([^#\s].*?)\s*$/m.exec(decodeFile(readFileSync(file)))?.[1];
}

function tell(job: Job, runtime: string, version: string, wishes: Wishes, isMet: (wish: string) => boolean): void {
  for (const [place, wish] of Object.entries(wishes)) {
    if (!wish || isMet(wish)) continue;
    job.warnings.push(`${place} asks for ${runtime} ${wish.slice(0, 100)}, but this platform has only ${version}.`);
  }
}

export function noteWantedNode(job: Job, packages: Packages): void {
  const { node } = process.versions;
  const wishes = {
    "package.json": packages.get(job.workFolder)?.engines?.node ?? packages.get(".")?.engines?.node,
    ".nvmrc": firstLineOf(job, ".nvmrc"),
    ".node-version": firstLineOf(job, ".node-version"),
  };
  // A name such as `lts/*` asks for no release in particular.
  tell(job, "Node.js", node, wishes, (wish) => !validRange(wish) || intersects(wish, `${Number.parseInt(node, 10)}.x`));
}

export function noteWantedPython(job: Job, declared: Wishes): void {
  const version = pythonVersion();
  const wishes = {
    ...declared,
    ".python-version": firstLineOf(job, ".python-version"),
    "runtime.txt": firstLineOf(job, "runtime.txt"),
  };
  tell(job, "Python", version, wishes, (wish) => {
    const [, named] = /^(?:c?python[-@]?|==)?(\d+\.\d+)[\d.*]*$/.exec(wish) ?? [];
    if (named) return named === version;
    return !pep440.validRange(wish) || pep440.satisfies(`${version}.50`, wish);
  });
}
