import { setImmediate as nextTurn } from "node:timers/promises";
import { type ActivationRecord, ActivationSummary } from "@fireworks/core";
import type { ActivationFilter, Page } from "../records.ts";
import type { Retention } from "../retention.ts";
import type { ActivationStore } from "../store.ts";
import type { Database } from "./database.ts";

interface Batch {
  writes: (() => void)[];
  done: PromiseWithResolvers<void>;
  timer: NodeJS.Timeout;
}

/** Long enough for the reply to leave first, and for calls that end together to share one transaction. */
const BATCH_MS = 10;
const SWEEP_ROWS = 200;

export class SqliteActivations implements ActivationStore, Disposable {
  readonly #database: Database;
  #batch: Batch | undefined;

  constructor(database: Database) {
    this.#database = database;
  }

  put(record: ActivationRecord): Promise<void> {
    return this.#writeSoon(() => {
      const { result, logs, ...summary } = record;
      const texts = [JSON.stringify(summary), JSON.stringify(logs), result];
      const bytes = texts.reduce((sum, text) => sum + Buffer.byteLength(text), 0);
      const sql = "INSERT OR IGNORE INTO activations VALUES (?, ?, ?, ?, ?, ?, ?, ?)";
      this.#database.run(sql, record.activationId, record.namespace, record.name, record.start, bytes, ...texts);
    });
  }

  appendLogs(activationId: string, logs: string[]): Promise<void> {
    return this.#writeSoon(() => {
      const row = this.#database.get<{ logs: string }>("SELECT logs FROM activations WHERE id = ?", activationId);
      if (!row) return;
      const longer = JSON.stringify(JSON.parse(row.logs).concat(logs));
      const growth = Buffer.byteLength(longer) - Buffer.byteLength(row.logs);
      const sql = "UPDATE activations SET logs = ?, bytes = bytes + ? WHERE id = ?";
      this.#database.run(sql, longer, growth, activationId);
    });
  }

  async get(namespace: string, activationId: string): Promise<ActivationRecord | undefined> {
    this.#flush();
    const sql = "SELECT summary, logs, result FROM activations WHERE id = ? AND namespace = ?";
    const row = this.#database.get<{ summary: string; logs: string; result: string }>(sql, activationId, namespace);
    return row && { ...readSummary(row), logs: JSON.parse(row.logs), result: row.result };
  }

  async list(filter: ActivationFilter, { limit, skip }: Page): Promise<ActivationSummary[]> {
    this.#flush();
    const { condition, values } = toCondition(filter);
    const sql = `SELECT summary FROM activations WHERE ${condition} ORDER BY start DESC, rowid DESC LIMIT ? OFFSET ?`;
    return this.#database.all<{ summary: string }>(sql, ...values, limit, skip).map(readSummary);
  }

  async count(filter: ActivationFilter): Promise<number> {
    this.#flush();
    const { condition, values } = toCondition(filter);
    const sql = `SELECT count(*) AS count FROM activations WHERE ${condition}`;
    return this.#database.get<{ count: number }>(sql, ...values)?.count ?? 0;
  }

  /** Deletes a few rows at a time, so that calls are served in between. */
  async sweep(now: number, retention: Retention): Promise<void> {
    this.#flush();
    const totalsSql = "SELECT count(*) AS count, total(bytes) AS bytes FROM activations";
    const left = this.#database.get<{ count: number; bytes: number }>(totalsSql) ?? { count: 0, bytes: 0 };
    const oldestSql = "SELECT rowid, start, bytes FROM activations ORDER BY start LIMIT ?";
    for (let deleted = SWEEP_ROWS; deleted === SWEEP_ROWS; await nextTurn()) {
      deleted = 0;
      this.#database.transaction(() => {
        for (const row of this.#database.all<{ rowid: number; start: number; bytes: number }>(oldestSql, SWEEP_ROWS)) {
          const fits = left.count <= retention.activationCount && left.bytes <= retention.activationBytes;
          if (fits && row.start >= now - retention.activationMs) return;
          deleted += this.#database.run("DELETE FROM activations WHERE rowid = ?", row.rowid);
          left.count--;
          left.bytes -= row.bytes;
        }
      });
    }
  }

  [Symbol.dispose](): void {
    this.#flush();
  }

  #writeSoon(write: () => void): Promise<void> {
    this.#batch ??= { writes: [], done: Promise.withResolvers(), timer: setTimeout(() => this.#flush(), BATCH_MS) };
    this.#batch.writes.push(write);
    return this.#batch.done.promise;
  }

  #flush(): void {
    if (!this.#batch) return;
    const { writes, done, timer } = this.#batch;
    this.#batch = undefined;
    clearTimeout(timer);
    try {
      this.#database.transaction(() => {
        for (const write of writes) write();
      });
      done.resolve();
    } catch (error) {
      done.reject(error);
    }
  }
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
