import { chmod, link, readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { buildOnce, cacheKey, copySparse, isCrossDevice, removeTree } from "@fireworks/native";

const COPY = "copy";

/**
 * Puts read-only files into jails as hard links, so that all VMs share one file's pages. A link cannot cross
 * filesystems, so a file from another one is copied here once, and linked from here.
 */
export class SharedFiles {
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  async link(source: string, target: string): Promise<void> {
    try {
      await link(source, target);
    } catch (error) {
      if (!isCrossDevice(error)) throw error;
      const folder = await buildOnce(join(this.#folder, await keyOf(source)), async (into) => {
        await copySparse(source, join(into, COPY));
        await chmod(join(into, COPY), 0o444);
      });
      await link(join(folder, COPY), target);
    }
  }

  /** Deletes the copies of all other files. */
  async keepOnly(sources: string[]): Promise<void> {
    const wanted = await Promise.all(sources.map(keyOf));
    // The folder does not exist until a file has had to be copied.
    const names = await readdir(this.#folder).catch(() => []);
    for (const name of names) {
      if (!wanted.includes(name)) await removeTree(join(this.#folder, name));
    }
  }
}

async function keyOf(source: string): Promise<string> {
  const { size, mtimeMs } = await stat(source);
  return cacheKey(source, size, mtimeMs);
}
