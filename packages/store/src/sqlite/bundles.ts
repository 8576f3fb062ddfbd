import { Bundle } from "@fireworks/core";
import type { BundleStore } from "../store.ts";
import type { Database } from "./database.ts";

export class SqliteBundles implements BundleStore {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  async add(versionId: string, bundle: Bundle): Promise<Bundle> {
    this.#database.run("INSERT OR IGNORE INTO bundles VALUES (?, ?, ?)", versionId, Date.now(), JSON.stringify(bundle));
    return (await this.get(versionId)) ?? bundle;
  }

  async get(versionId: string): Promise<Bundle | undefined> {
    const row = this.#database.get<{ document: string }>(
      "SELECT document FROM bundles WHERE version_id = ?",
      versionId,
    );
    return row && Bundle.parse(JSON.parse(row.document));
  }

  /** A bundle is stored before its version goes live, so a young one stays though it has no release. */
  sweep(addedBefore: number): void {
    this.#database.run("DELETE FROM bundles WHERE at < ? AND version_id NOT IN (SELECT id FROM releases)", addedBefore);
  }

  layersInUse(): Set<string> {
    const sql = "SELECT layer.value ->> 'sha256' AS sha256 FROM bundles, json_each(document, '$.layers') AS layer";
    return new Set(this.#database.all<{ sha256: string }>(sql).map(({ sha256 }) => sha256));
  }
}
