import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdtemp, readdir, rename } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { lock, tryLock } from "./file-lock.ts";
import { removeTree } from "./files.ts";

const OTHER_BUILD_MS = 30 * 60_000;

/** A short name for everything that shapes a cached thing. */
export function cacheKey(...inputs: unknown[]): string {
  return createHash("sha256").update(JSON.stringify(inputs)).digest("hex").slice(0, 16);
}

/**
 * Makes sure that the folder `path` exists, whole: it is built under another name and renamed.
 * Safe to interrupt, and to call from several processes at once.
 */
export async function buildOnce(path: string, build: (folder: string) => Promise<void>): Promise<string> {
  if (existsSync(path)) return path;
  using _ = await lock(`${path}.lock`, OTHER_BUILD_MS);
  if (existsSync(path)) return path;

  const prefix = `${basename(path)}.partial-`;
  for (const name of await readdir(dirname(path))) {
    if (name.startsWith(prefix)) await removeTree(join(dirname(path), name));
  }
  await using stack = new AsyncDisposableStack();
  const partial = stack.adopt(await mkdtemp(join(dirname(path), prefix)), removeTree);
  await build(partial);
  await rename(partial, path);
  return path;
}

/** Removes what `buildOnce` left in this folder when its process died. A build under way holds its lock, and stays. */
export async function sweepUnfinished(parent: string): Promise<void> {
  // The folder does not exist until something has been built in it.
  const names = await readdir(parent).catch(() => []);
  for (const name of names) {
    const [, product] = /^(.+)\.partial-\w+$/.exec(name) ?? [];
    using abandoned = product ? tryLock(join(parent, `${product}.lock`)) : undefined;
    if (abandoned) await removeTree(join(parent, name));
  }
}
