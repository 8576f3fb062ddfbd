import { setImmediate as nextTurn } from "node:timers/promises";
import { type ActivationRecord, ActivationSummary } from "@fireworks/core";
import { type RecordShelf, removeRecordsOf, sweepRecords } from "../record-sweep.ts";
import type { ActivationFilter, Page } from "../records.ts";
import type { Retention } from "../retention.ts";
import type { ActivationStore } from "../store.ts";
import type { Database } from "./database.ts";
import type { GroupCommit } from "./group-commit.ts";
import type { Searcher } from "./searcher.ts";

interface StoredRow {
  rowid: number;
  start: number;
  bytes: number;
}

export class SqliteActivations implements ActivationStore {
  readonly #commits: GroupCommit;
  readonly #database: Database;
  readonly #searcher: Searcher;
  readonly #shelf: RecordShelf<StoredRow>;

  constructor(commits: GroupCommit, searcher: Searcher) {
    this.#commits = commits;
    this.#database = commits.database;
    this.#searcher = searcher;
    this.#shelf = shelfIn(commits.database, searcher);
  }

  put(record: ActivationRecord): Promise<void> {
    return this.#commits.write(() => {
      const { result, logs, ...summary } = record;
      const texts = [JSON.stringify(summary), JSON.stringify(logs), result];
      const bytes = texts.reduce((sum, text) => sum + Buffer.byteLength(text), 0);
      const sql = "INSERT OR IGNORE INTO activations VALUES (?, ?, ?, ?, ?, ?, ?, ?)";
      this.#database.run(sql, record.activationId, record.namespace, record.name, record.start, bytes, ...texts);
    });
  }

  appendLogs(activationId: string, logs: string[]): Promise<void> {
    return this.#commits.write(() => {
      const row = this.#database.get<{ logs: string }>("SELECT logs FROM activations WHERE id = ?", activationId);
      if (!row) return;
      const longer = JSON.stringify(JSON.parse(row.logs).concat(logs));
      const growth = Buffer.byteLength(longer) - Buffer.byteLength(row.logs);
      const sql = "UPDATE activations SET logs = ?, bytes = bytes + ? WHERE id = ?";
      this.#database.run(sql, longer, growth, activationId);
    });
  }

  async get(namespace: string, activationId: string): Promise<ActivationRecord | undefined> {
    this.#commits.flush();
    const sql = "SELECT summary, logs, result FROM activations WHERE id = ? AND namespace = ?";
    const row = this.#database.get<{ summary: string; logs: string; result: string }>(sql, activationId, namespace);
    return row && { ...readSummary(row), logs: JSON.parse(row.logs), result: row.result };
  }

  async list(filter: ActivationFilter, { limit, skip }: Page): Promise<ActivationSummary[]> {
    this.#commits.flush();
    const { condition, values } = toCondition(filter);
    const latestFirst = "ORDER BY start DESC, rowid DESC";
    // The inner query skips rows in the index alone.
    const page = `SELECT rowid FROM activations WHERE ${condition} ${latestFirst} LIMIT ? OFFSET ?`;
    const sql = `SELECT summary FROM activations WHERE rowid IN (${page}) ${latestFirst}`;
    const rows = await this.#searcher.all<{ summary: string }>(sql, ...values, limit, skip);
    return rows.map(readSummary);
  }

  async count(filter: ActivationFilter): Promise<number> {
    this.#commits.flush();
    const { condition, values } = toCondition(filter);
    const sql = `SELECT count(*) AS count FROM activations WHERE ${condition}`;
    const [row] = await this.#searcher.all<{ count: number }>(sql, ...values);
    return row?.count ?? 0;
  }

  removeAll(namespace: string): Promise<void> {
    this.#commits.flush();
    return removeRecordsOf(this.#shelf, namespace);
  }

  sweep(now: number, retention: Retention): Promise<void> {
    this.#commits.flush();
    return sweepRecords(this.#shelf, now, retention);
  }
}

function shelfIn(database: Database, searcher: Searcher): RecordShelf<StoredRow> {
  return {
    usage: () =>
      searcher.all("SELECT namespace, count(*) AS count, total(bytes) AS bytes FROM activations GROUP BY namespace"),
    async oldest(namespace, limit) {
      // Each page waits for a turn of the event loop, so that calls are served in between.
      await nextTurn();
      const sql = "SELECT rowid, start, bytes FROM activations WHERE namespace = ? ORDER BY start LIMIT ?";
      return database.all(sql, namespace, limit);
    },
    async remove(rows) {
      database.transaction(() => {
        for (const { rowid } of rows) database.run("DELETE FROM activations WHERE rowid = ?", rowid);
      });
    },
  };
}

function readSummary(row: { summary: string }): ActivationSummary {
  return ActivationSummary.parse(JSON.parse(row.summary));
}

function toCondition(filter: ActivationFilter): { condition: string; values: (string | number)[] } {
  const { namespace, name, since = 0, upto = Number.MAX_SAFE_INTEGER } = filter;
  const condition = "namespace = ? AND start BETWEEN ? AND ?";
  const values = [namespace, since, upto];
  return name === undefined
    ? { condition, values }
    : { condition: `${condition} AND name = ?`, values: [...values, name] };
}
