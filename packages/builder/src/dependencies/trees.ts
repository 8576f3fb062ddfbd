import { lstatSync } from "node:fs";
import { readdir, rename } from "node:fs/promises";
import { join } from "node:path";
import { LIMITS } from "@fireworks/core";
import { removeTree, run } from "@fireworks/native";

/** A link to a folder is not one. */
export const isRealFolder = (path: string): boolean =>
  lstatSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;

/** Copies by hard links, so a file of the copy may be replaced but never written to. */
export async function linkTree(source: string, target: string): Promise<void> {
  await run("cp", ["--archive", "--link", "--no-target-directory", "--", source, target], {
    timeoutMs: LIMITS.dependenciesMs,
  });
}

/** Moves all that is in `changes` over `target`. It replaces a link, and never follows one. */
export async function layOver(changes: string, target: string): Promise<void> {
  for (const entry of await readdir(changes, { withFileTypes: true })) {
    const from = join(changes, entry.name);
    const to = join(target, entry.name);
    if (entry.isDirectory() && isRealFolder(to)) {
      await layOver(from, to);
    } else {
      await removeTree(to);
      await rename(from, to);
    }
  }
}
