import { type LiveChange, Release } from "../records.ts";
import type { ReleaseStore } from "../store.ts";
import type { Database } from "./database.ts";

const KEPT = "namespace = ?1 AND name = ?2 AND dropped_at IS NULL";

export class SqliteReleases implements ReleaseStore {
  readonly #database: Database;
  readonly #versionsKept: number;

  constructor(database: Database, versionsKept: number) {
    this.#database = database;
    this.#versionsKept = versionsKept;
  }

  async makeLive(release: Release, at = Date.now()): Promise<void> {
    const { id, namespace, name, version, code } = release.version;
    const now = Date.now();
    this.#database.transaction(() => {
      this.#database.run(
        `INSERT INTO releases (id, namespace, name, version, code_sha256, document) VALUES (?, ?, ?, ?, ?, ?)
         ON CONFLICT (id) DO UPDATE SET dropped_at = NULL`,
        ...[id, namespace, name, version, code.sha256, JSON.stringify(release)],
      );
      this.#database.run("REPLACE INTO live VALUES (?, ?, ?)", namespace, name, id);
      this.#database.run("INSERT INTO live_changes (release_id, at) VALUES (?, ?)", id, at);
      // The version just replaced stays, however old, so that one rollback is always possible.
      this.#database.run(
        `UPDATE releases SET dropped_at = ?3 WHERE id IN (
           SELECT id FROM releases WHERE ${KEPT} ORDER BY id IN (?4, ?5) DESC, sequence DESC LIMIT -1 OFFSET ?6)`,
        ...[namespace, name, now, id, release.replaces ?? id, this.#versionsKept],
      );
    });
  }

  async getLive(namespace: string, name: string): Promise<Release | undefined> {
    const sql = "SELECT document FROM live JOIN releases ON id = release_id WHERE live.namespace = ? AND live.name = ?";
    return this.#select(sql, namespace, name)[0];
  }

  async listLive(namespace?: string): Promise<Release[]> {
    const sql = `SELECT document FROM live JOIN releases ON id = release_id
                 WHERE ?1 IS NULL OR live.namespace = ?1 ORDER BY live.rowid DESC`;
    return this.#select(sql, namespace ?? null);
  }

  async get(id: string): Promise<Release | undefined> {
    return this.#select("SELECT document FROM releases WHERE id = ?", id)[0];
  }

  async list(namespace: string, name: string): Promise<Release[]> {
    return this.#select(`SELECT document FROM releases WHERE ${KEPT} ORDER BY sequence DESC`, namespace, name);
  }

  async history(namespace: string, name: string): Promise<LiveChange[]> {
    const sql = `SELECT id AS versionId, version, at FROM live_changes JOIN releases ON id = release_id
                 WHERE ${KEPT} ORDER BY live_changes.sequence DESC`;
    return this.#database.all<LiveChange>(sql, namespace, name);
  }

  async remove(namespace: string, name: string): Promise<void> {
    this.#database.transaction(() => {
      this.#database.run("DELETE FROM live WHERE namespace = ? AND name = ?", namespace, name);
      this.#database.run(
        `DELETE FROM live_changes WHERE release_id IN (SELECT id FROM releases WHERE ${KEPT})`,
        namespace,
        name,
      );
      this.#database.run(`UPDATE releases SET dropped_at = ?3 WHERE ${KEPT}`, namespace, name, Date.now());
    });
  }

  sweep(droppedBefore: number): void {
    this.#database.run("DELETE FROM releases WHERE dropped_at < ?", droppedBefore);
  }

  codeInUse(): Set<string> {
    const rows = this.#database.all<{ code_sha256: string }>("SELECT code_sha256 FROM releases");
    return new Set(rows.map((row) => row.code_sha256));
  }

  #select(sql: string, ...values: (string | null)[]): Release[] {
    return this.#database
      .all<{ document: string }>(sql, ...values)
      .map((row) => Release.parse(JSON.parse(row.document)));
  }
}
