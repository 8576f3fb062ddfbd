import type { Database } from "./database.ts";

/** The most that CouchDB purges in one request, by default. */
const PURGED_AT_ONCE = 100;
const CHANGES_AT_ONCE = 2000;
const PAGE_MS = 60_000;

interface Changes {
  last_seq: string;
  results: { id: string; deleted?: boolean; changes: { rev: string }[] }[];
}

/**
 * CouchDB keeps a tombstone for each deleted document, so a database would grow with every call ever made.
 *
 * A document is deleted first, and purged only once the views have taken that in. When live documents were purged,
 * the views of CouchDB 3.3.1 were seen to go on listing some of them.
 */
export class Tombstones {
  readonly #database: Database;
  readonly #views: string[];
  /** The changes up to here hold no tombstone. */
  #since = "0";

  constructor(database: Database, views: string[]) {
    this.#database = database;
    this.#views = views;
  }

  async purge(): Promise<void> {
    for (let hasMore = true; hasMore; ) {
      const query = { since: this.#since, limit: CHANGES_AT_ONCE, style: "all_docs" };
      const { body: page } = await this.#database.ask<Changes>({ path: "_changes", query, ms: PAGE_MS });
      await this.#purgeAll(page.results.filter(({ deleted }) => deleted));
      this.#since = page.last_seq;
      hasMore = page.results.length === CHANGES_AT_ONCE;
    }
  }

  async #purgeAll(deleted: Changes["results"]): Promise<void> {
    if (deleted.length === 0) return;
    // CouchDB brings a view up to date when it is read.
    for (const view of this.#views) await this.#database.view(view, { reduce: false, limit: 1 });
    for (let at = 0; at < deleted.length; at += PURGED_AT_ONCE) {
      const group = deleted.slice(at, at + PURGED_AT_ONCE);
      const json = Object.fromEntries(group.map(({ id, changes }) => [id, changes.map(({ rev }) => rev)]));
      await this.#database.ask({ method: "POST", path: "_purge", json, ms: PAGE_MS });
    }
  }
}
