import { setImmediate as nextTurn } from "node:timers/promises";
import { type ActivationRecord, ActivationSummary } from "@fireworks/core";
import { type RecordShelf, removeRecordsOf, sweepRecords } from "../record-sweep.ts";
import type { ActivationFilter, Page, Tally } from "../records.ts";
import type { Retention } from "../retention.ts";
import type { ActivationStore } from "../store.ts";
import type { Database } from "./database.ts";
import type { GroupCommit } from "./group-commit.ts";
import { latestFirst, matchingRows } from "./record-queries.ts";
import type { Searcher } from "./searcher.ts";

interface StoredRow {
  rowid: number;
  start: number;
  bytes: number;
}

interface WholeRow {
  summary: string;
  logs: string;
  result: string;
  sealed_input: string | null;
}

/** A search for text reads whole records, and other lists must not wait behind it. */
export type Searchers = Record<"usual" | "forText", Searcher>;

export class SqliteActivations implements ActivationStore {
  readonly #commits: GroupCommit;
  readonly #database: Database;
  readonly #searchers: Searchers;
  readonly #shelf: RecordShelf<StoredRow>;

  constructor(commits: GroupCommit, searchers: Searchers) {
    this.#commits = commits;
    this.#database = commits.database;
    this.#searchers = searchers;
    this.#shelf = shelfIn(commits.database, searchers.usual);
  }

  put(record: ActivationRecord): Promise<void> {
    return this.#commits.write(() => {
      const { result, logs, sealedInput = null, ...summary } = record;
      const texts = [JSON.stringify(summary), JSON.stringify(logs), result, sealedInput];
      const bytes = texts.reduce((sum, text) => sum + Buffer.byteLength(text ?? ""), 0);
      const sql = "INSERT OR IGNORE INTO activations VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)";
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
    const sql = "SELECT summary, logs, result, sealed_input FROM activations WHERE id = ? AND namespace = ?";
    const row = this.#database.get<WholeRow>(sql, activationId, namespace);
    if (!row) return undefined;
    const record: ActivationRecord = { ...readSummary(row), logs: JSON.parse(row.logs), result: row.result };
    if (row.sealed_input !== null) record.sealedInput = row.sealed_input;
    return record;
  }

  async list(filter: ActivationFilter, { limit, skip }: Page): Promise<ActivationSummary[]> {
    const { sql: matching, values } = matchingRows(filter);
    // The inner query skips rows without reading them.
    const sql = `SELECT summary FROM activations WHERE rowid IN (${matching} LIMIT ? OFFSET ?) ${latestFirst(filter)}`;
    const rows = await this.#searcherFor(filter).all<{ summary: string }>(sql, ...values, limit, skip);
    return rows.map(readSummary);
  }

  async count(filter: ActivationFilter): Promise<number> {
    const { sql: matching, values } = matchingRows(filter);
    const sql = `SELECT count(*) AS count FROM (${matching})`;
    const [row] = await this.#searcherFor(filter).all<{ count: number }>(sql, ...values);
    return row?.count ?? 0;
  }

  async tally(namespace: string, name: string): Promise<Tally[]> {
    const sql = `SELECT ended / 60000 AS minute, version, failed,
                        count(*) AS calls, total(took) AS totalMs, max(took) AS longestMs
                 FROM activations INDEXED BY activations_by_end WHERE namespace = ? AND name = ?
                 GROUP BY minute, version, failed`;
    type Row = Omit<Tally, "isFailure"> & { failed: number };
    const rows = await this.#searcherFor({ namespace }).all<Row>(sql, namespace, name);
    return rows.map(({ failed, ...tally }) => ({ ...tally, isFailure: failed === 1 }));
  }

  /** What waits to be committed is committed first, so that the search sees it. */
  #searcherFor({ text }: ActivationFilter): Searcher {
    this.#commits.flush();
    return text === undefined ? this.#searchers.usual : this.#searchers.forText;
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
