import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { link, mkdir, readdir, rename, stat, utimes } from "node:fs/promises";
import { join } from "node:path";
import { LIMITS } from "@fireworks/core";
import { cacheKey, removeTree } from "@fireworks/native";

const UNUSED_MS = 30 * 24 * 3_600_000;

const cachesIn = (home: string): string => join(home, "layers");

/**
 * What one namespace's builds have installed on this host, as files named `KEY-SHA256`. A build may write anything, so
 * namespaces share none. It only saves time: a bundle's layers are in the store.
 */
export class LayerCache {
  readonly #folder: string;

  /** `tenant` is what `tenantOf` gives. */
  constructor(home: string, tenant: string) {
    this.#folder = join(cachesIn(home), cacheKey(tenant));
  }

  /** Removes what has gone unused, in every namespace. */
  static async sweep(home: string): Promise<void> {
    if (!existsSync(cachesIn(home))) return;
    for (const name of await readdir(cachesIn(home))) await trim(join(cachesIn(home), name));
  }

  /** Links the layer of that key into `folder`, under its SHA-256, which it returns. */
  async take(key: string, folder: string): Promise<string | undefined> {
    const [name] = await this.#namesOf(key);
    if (!name) return undefined;
    const sha256 = name.slice(key.length + 1);
    try {
      await linkOver(join(this.#folder, name), join(folder, sha256));
    } catch (error) {
      // Another build has replaced or removed it since it was listed.
      if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
      throw error;
    }
    await utimes(join(folder, sha256), new Date(), new Date());
    return sha256;
  }

  async put(key: string, sha256: string, file: string): Promise<void> {
    for (const name of await this.#namesOf(key)) await removeTree(join(this.#folder, name));
    await linkOver(file, join(this.#folder, `${key}-${sha256}`));
    await trim(this.#folder);
  }

  async #namesOf(key: string): Promise<string[]> {
    await mkdir(this.#folder, { recursive: true, mode: 0o700 });
    return (await readdir(this.#folder)).filter((name) => name.startsWith(`${key}-`) && !name.includes("."));
  }
}

async function linkOver(source: string, target: string): Promise<void> {
  const partial = `${target}.${randomUUID()}`;
  await link(source, partial);
  await rename(partial, target);
  // Renaming does nothing where both names are links to one file already.
  await removeTree(partial);
}

/** Keeps the layers that were used last, as far as the limit allows. */
async function trim(folder: string): Promise<void> {
  const files = [];
  for (const name of await readdir(folder)) {
    // Another build may have removed it since it was listed.
    const stats = await stat(join(folder, name)).catch(() => undefined);
    if (stats) files.push({ name, bytes: stats.size, usedAt: stats.mtimeMs });
  }
  let keptBytes = 0;
  for (const { name, bytes, usedAt } of files.sort((one, other) => other.usedAt - one.usedAt)) {
    keptBytes += bytes;
    if (keptBytes > LIMITS.cachedLayerBytes || Date.now() - usedAt > UNUSED_MS) await removeTree(join(folder, name));
  }
}
