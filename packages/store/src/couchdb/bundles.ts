import { Bundle } from "@fireworks/core";
import type { BundleStore, ReleaseStore } from "../store.ts";
import { type Database, type Packed, pack, unpack } from "./database.ts";

const PREFIX = "bundle:";

interface BundleFields extends Packed {
  addedAt: number;
}

export class CouchBundles implements BundleStore {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  async add(versionId: string, bundle: Bundle): Promise<Bundle> {
    await this.#database.write<BundleFields>({ _id: PREFIX + versionId, addedAt: Date.now(), ...pack(bundle) });
    return (await this.get(versionId)) ?? bundle;
  }

  async get(versionId: string): Promise<Bundle | undefined> {
    const doc = await this.#database.get<BundleFields>(PREFIX + versionId);
    return doc && Bundle.parse(unpack(doc));
  }

  /**
   * Removes the bundles of versions that have gone, and returns the layers of the rest. A bundle is stored before its
   * version goes live, so a young one stays though it has no release.
   */
  async sweep(addedBefore: number, releases: Pick<ReleaseStore, "get">): Promise<Set<string>> {
    const inUse = new Set<string>();
    for (const doc of await this.#database.withPrefix<BundleFields>(PREFIX)) {
      const isNeeded = doc.addedAt >= addedBefore || (await releases.get(doc._id.slice(PREFIX.length)));
      if (!isNeeded) await this.#database.remove([{ id: doc._id, rev: doc._rev }]);
      else for (const { sha256 } of Bundle.parse(unpack(doc)).layers) inUse.add(sha256);
    }
    return inUse;
  }
}
