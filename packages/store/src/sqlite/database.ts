import { existsSync, writeFileSync } from "node:fs";
import { DatabaseSync, type SQLInputValue, type StatementSync } from "node:sqlite";
import { FwError } from "@fireworks/core";
import { MIGRATIONS } from "./migrations.ts";

export const BUSY_TIMEOUT_MS = 5000;
/**
 * 16 MB. Each commit of records adds several pages to the log, and moving the log into the database waits for the disk
 * twice. At SQLite's own 1,000 pages, that would happen every few hundred calls.
 */
const CHECKPOINT_PAGES = 4000;

/** One connection, which prepares each statement once. */
export class Database implements Disposable {
  readonly #connection: DatabaseSync;
  readonly #statements = new Map<string, StatementSync>();
  #isInLongTransaction = false;

  private constructor(path: string, readOnly: boolean) {
    this.#connection = new DatabaseSync(path, { readOnly, timeout: BUSY_TIMEOUT_MS });
  }

  /** Looks without writing, so that a newer release finds its data as it left it. */
  static refuseNewerFormat(path: string): void {
    if (!existsSync(path)) return;
    let format: number;
    try {
      using database = new Database(path, true);
      format = database.#format();
    } catch (cause) {
      throw new FwError("INTERNAL", `Cannot read the database ${path}: ${(cause as Error).message}.`, {
        remedy: "Restore it from a backup, or choose another FW_HOME.",
        cause,
      });
    }
    if (format > MIGRATIONS.length) {
      throw new FwError(
        "STORE_TOO_NEW",
        `${path} has format ${format}; this release reads up to ${MIGRATIONS.length}.`,
      );
    }
  }

  /** Commits at FULL survive a power cut. Those at NORMAL survive a crash of the process, and wait for no disk. */
  static open(path: string, synchronous: "FULL" | "NORMAL", migrations = MIGRATIONS): Database {
    // SQLite gives its journals the mode of this file. Closing an existing one here would drop SQLite's locks on it.
    if (!existsSync(path)) writeFileSync(path, "", { mode: 0o600 });
    using undo = new DisposableStack();
    const database = undo.use(new Database(path, false));
    database.#connection.exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = ${synchronous}`);
    database.#connection.exec(`PRAGMA wal_autocheckpoint = ${CHECKPOINT_PAGES}`);
    for (let format = database.#format(); format < migrations.length; format++) {
      database.transaction(() =>
        database.#connection.exec(`${migrations[format]}; PRAGMA user_version = ${format + 1}`),
      );
    }
    undo.move();
    return database;
  }

  get<Row>(sql: string, ...values: SQLInputValue[]): Row | undefined {
    return this.#statement(sql).get(...values) as Row | undefined;
  }

  all<Row>(sql: string, ...values: SQLInputValue[]): Row[] {
    return this.#statement(sql)
      .all(...values)
      .map((row) => ({ ...row }) as Row);
  }

  /** Returns the number of rows changed. */
  run(sql: string, ...values: SQLInputValue[]): number {
    // On a full disk SQLite rolls back by itself, and each later write would then be committed alone.
    if (this.#isInLongTransaction && !this.#connection.isTransaction) {
      throw new FwError("DISK_FULL", "The host's disk is full, or cannot be written.");
    }
    return Number(this.#statement(sql).run(...values).changes);
  }

  /** All that is done on this connection until `work` ends is one transaction. */
  async longTransaction(work: () => Promise<void>): Promise<void> {
    this.run("BEGIN IMMEDIATE");
    this.#isInLongTransaction = true;
    try {
      await work();
      this.run("COMMIT");
    } finally {
      this.#isInLongTransaction = false;
      if (this.#connection.isTransaction) this.run("ROLLBACK");
    }
  }

  transaction(work: () => void): void {
    if (this.#isInLongTransaction) {
      work();
      return;
    }
    this.run("BEGIN IMMEDIATE");
    try {
      work();
      this.run("COMMIT");
    } finally {
      if (this.#connection.isTransaction) this.run("ROLLBACK");
    }
  }

  [Symbol.dispose](): void {
    this.#connection[Symbol.dispose]();
  }

  #format(): number {
    return this.get<{ user_version: number }>("PRAGMA user_version")?.user_version ?? 0;
  }

  #statement(sql: string): StatementSync {
    const statement = this.#statements.get(sql) ?? this.#connection.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }
}
