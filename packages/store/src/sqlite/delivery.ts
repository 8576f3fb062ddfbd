import { randomUUID } from "node:crypto";
import type { DeliveryStore } from "../store.ts";
import type { Database } from "./database.ts";
import type { GroupCommit } from "./group-commit.ts";

export class SqliteDelivery implements DeliveryStore {
  readonly #database: Database;
  readonly #durable: GroupCommit;
  readonly #quick: GroupCommit;
  readonly #keptMs: number;

  constructor(durable: GroupCommit, quick: GroupCommit, keptMs: number) {
    this.#database = durable.database;
    this.#durable = durable;
    this.#quick = quick;
    this.#keptMs = keptMs;
  }

  async claim(name: string, token: string): Promise<boolean> {
    this.#database.run("INSERT OR IGNORE INTO claims VALUES (?, ?, ?)", name, token, Date.now());
    return this.#database.get<{ token: string }>("SELECT token FROM claims WHERE name = ?", name)?.token === token;
  }

  async isClaimed(name: string): Promise<boolean> {
    return this.#database.get("SELECT 1 FROM claims WHERE name = ?", name) !== undefined;
  }

  async checkpoints(): Promise<Record<string, number>> {
    const rows = this.#database.all<{ invoker: string; position: number }>("SELECT invoker, position FROM checkpoints");
    return Object.fromEntries(rows.map(({ invoker, position }) => [invoker, position]));
  }

  async setCheckpoint(invokerId: string, position: number): Promise<void> {
    this.#database.run("REPLACE INTO checkpoints VALUES (?, ?)", invokerId, position);
  }

  setNote(name: string, text?: string): Promise<void> {
    return writeNote(this.#durable, name, text);
  }

  setNoteQuickly(name: string, text?: string): Promise<void> {
    return writeNote(this.#quick, name, text);
  }

  async notes(prefix: string): Promise<Record<string, string>> {
    const sql = "SELECT name, text FROM notes WHERE name BETWEEN ?1 AND ?1 || char(0x10FFFF)";
    return Object.fromEntries(
      this.#database.all<{ name: string; text: string }>(sql, prefix).map(({ name, text }) => [name, text]),
    );
  }

  async putPayload(payload: Buffer): Promise<string> {
    const name = randomUUID();
    this.#database.run("INSERT INTO payloads VALUES (?, ?, ?)", name, Date.now(), payload);
    return name;
  }

  async getPayload(name: string): Promise<Buffer | undefined> {
    const row = this.#database.get<{ bytes: Uint8Array }>("SELECT bytes FROM payloads WHERE name = ?", name);
    return row && Buffer.from(row.bytes);
  }

  async sweep(now: number): Promise<void> {
    for (const table of ["claims", "payloads"]) {
      this.#database.run(`DELETE FROM ${table} WHERE at < ?`, now - this.#keptMs);
    }
  }
}

function writeNote(commits: GroupCommit, name: string, text: string | undefined): Promise<void> {
  return commits.write(() => {
    if (text === undefined) commits.database.run("DELETE FROM notes WHERE name = ?", name);
    else commits.database.run("REPLACE INTO notes VALUES (?, ?)", name, text);
  });
}
