import { open } from "node:fs/promises";
import type { Addon } from "@fireworks/native";
import type { WorkingSet } from "./working-set.ts";

/** What was read this recently is still in the page cache. */
const BURST_MS = 1000;

/** Reads a snapshot's working set into the page cache, which all its clones share, while they already run. */
export class Prefetcher {
  readonly #addon: Pick<Addon, "readAhead">;
  readonly #memoryPath: string;
  readonly #groups: Uint32Array[];
  #restsUntil = 0;

  constructor(addon: Pick<Addon, "readAhead">, memoryPath: string, workingSet: WorkingSet) {
    this.#addon = addon;
    this.#memoryPath = memoryPath;
    this.#groups = workingSet.map((regions) => Uint32Array.from(regions));
  }

  /** The first restore of a burst does it for all. Never rejects: the restore itself reports a missing file. */
  async run(): Promise<void> {
    if (this.#groups.length === 0 || performance.now() < this.#restsUntil) return;
    this.#restsUntil = Number.POSITIVE_INFINITY;
    // Reading ahead only saves time, so a failure changes no result.
    await this.#read().catch(() => {});
    this.#restsUntil = performance.now() + BURST_MS;
  }

  async #read(): Promise<void> {
    await using file = await open(this.#memoryPath);
    for (const regions of this.#groups) await this.#addon.readAhead(file.fd, regions);
  }
}
