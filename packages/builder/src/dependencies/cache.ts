import { mkdir, readdir, stat, utimes } from "node:fs/promises";
import { join } from "node:path";
import type { Settings } from "@fireworks/core";
import { buildOnce, cacheKey, removeTree } from "@fireworks/native";

const UNUSED_MS = 30 * 24 * 3600 * 1000;

/** Installed packages, by all that decided them. A build may write anything, so namespaces share none. */
export class DependencyCache {
  readonly #folder: string;
  readonly #scope: unknown[];

  /** `platform` stands for the runtimes that the packages must fit. */
  constructor({ home }: Settings, namespace: string, platform: unknown) {
    this.#folder = join(home, "dependencies");
    this.#scope = [namespace, platform];
  }

  /** Returns the folder that `fill` made for these inputs, now or earlier. Callers leave it as it is. */
  async ensure(inputs: unknown, fill: (folder: string) => Promise<void>): Promise<string> {
    await mkdir(this.#folder, { recursive: true, mode: 0o700 });
    await this.#removeUnused();
    const folder = await buildOnce(join(this.#folder, cacheKey(this.#scope, inputs)), fill);
    await utimes(folder, new Date(), new Date());
    return folder;
  }

  async #removeUnused(): Promise<void> {
    for (const name of await readdir(this.#folder)) {
      // Another build may have renamed or removed it since it was listed.
      const found = await stat(join(this.#folder, name)).catch(() => undefined);
      if (found && Date.now() - found.mtimeMs > UNUSED_MS) await removeTree(join(this.#folder, name));
    }
  }
}
