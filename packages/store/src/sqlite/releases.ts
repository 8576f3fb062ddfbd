import { giveWayNowAndThen } from "@fireworks/core";
import { type LiveChange, Release } from "../records.ts";
import { neededWith, versionsToDrop } from "../rules.ts";
import type { ReleaseStore } from "../store.ts";
import type { Database } from "./database.ts";

/** The condition for one function's versions that have not been dropped. */
const KEPT = "namespace = ?1 AND name = ?2 AND dropped_at IS NULL";

export interface SqliteReleases extends ReleaseStore {
  sweep(droppedBefore: number): void;
  codeInUse(): Set<string>;
}

export function sqliteReleases(database: Database, versionsKept: number): SqliteReleases {
  function get(id: string): Release | undefined {
    const row = database.get<{ document: string }>("SELECT document FROM releases WHERE id = ?", id);
    return row && Release.parse(JSON.parse(row.document));
  }

  /** `sql` selects ids. Each release may have megabytes of parameters, so other callers are served in between. */
  async function select(sql: string, ...values: (string | null)[]): Promise<Release[]> {
    const releases: Release[] = [];
    for (const [index, { id }] of database.all<{ id: string }>(sql, ...values).entries()) {
      const release = get(id);
      if (!release) continue;
      releases.push(release);
      await giveWayNowAndThen(index, release.definition);
    }
    return releases;
  }

  /** `alsoWrite` is part of the same transaction. */
  async function keep(release: Release, spared: string[], alsoWrite = (): void => {}): Promise<void> {
    const { id, namespace, name, version, code } = release.version;
    const sql = `INSERT INTO releases (id, namespace, name, version, code_sha256, document) VALUES (?, ?, ?, ?, ?, ?)
                 ON CONFLICT (id) DO UPDATE SET dropped_at = NULL, document = excluded.document`;
    const document = JSON.stringify({ ...(get(id) ?? release), replaces: release.replaces });
    await giveWayNowAndThen(0, document);
    database.transaction(() => {
      database.run(sql, id, namespace, name, version, code.sha256, document);
      alsoWrite();
      dropOldVersions(namespace, name, spared);
    });
  }

  function dropOldVersions(namespace: string, name: string, spared: string[]): void {
    const sql = `SELECT id FROM releases WHERE ${KEPT} ORDER BY sequence DESC`;
    const kept = database.all<{ id: string }>(sql, namespace, name).map(({ id }) => id);
    for (const id of versionsToDrop(kept, spared, versionsKept)) {
      database.run("UPDATE releases SET dropped_at = ? WHERE id = ?", Date.now(), id);
    }
  }

  return {
    makeLive(release, at = Date.now()) {
      const { id, namespace, name } = release.version;
      return keep(release, neededWith(release), () => {
        database.run("REPLACE INTO live VALUES (?, ?, ?)", namespace, name, id);
        database.run("INSERT INTO live_changes (release_id, at) VALUES (?, ?)", id, at);
      });
    },

    add: (release, spared) => keep(release, [release.version.id, ...spared]),

    async getLive(namespace, name) {
      const sql = "SELECT release_id AS id FROM live WHERE namespace = ? AND name = ?";
      const row = database.get<{ id: string }>(sql, namespace, name);
      return row && get(row.id);
    },

    async listLive(namespace) {
      const sql = "SELECT release_id AS id FROM live WHERE ?1 IS NULL OR namespace = ?1 ORDER BY rowid DESC";
      return select(sql, namespace ?? null);
    },

    async get(id) {
      return get(id);
    },

    async list(namespace, name) {
      return select(`SELECT id FROM releases WHERE ${KEPT} ORDER BY sequence DESC`, namespace, name);
    },

    async history(namespace, name) {
      const sql = `SELECT id AS versionId, version, at FROM live_changes JOIN releases ON id = release_id
                   WHERE ${KEPT} ORDER BY live_changes.sequence DESC`;
      return database.all<LiveChange>(sql, namespace, name);
    },

    async drop({ id }) {
      const sql = "UPDATE releases SET dropped_at = ? WHERE id = ? AND id NOT IN (SELECT release_id FROM live)";
      database.run(sql, Date.now(), id);
    },

    async remove(namespace, name) {
      const historySql = `DELETE FROM live_changes WHERE release_id IN (SELECT id FROM releases WHERE ${KEPT})`;
      database.transaction(() => {
        database.run("DELETE FROM live WHERE namespace = ? AND name = ?", namespace, name);
        database.run(historySql, namespace, name);
        database.run(`UPDATE releases SET dropped_at = ?3 WHERE ${KEPT}`, namespace, name, Date.now());
      });
    },

    sweep(droppedBefore) {
      database.run("DELETE FROM releases WHERE dropped_at < ?", droppedBefore);
    },

    codeInUse() {
      const rows = database.all<{ code_sha256: string }>("SELECT code_sha256 FROM releases");
      return new Set(rows.map((row) => row.code_sha256));
    },
  };
}
