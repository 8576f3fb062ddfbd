import { readdirSync, rmSync, statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { CodeRef } from "@fireworks/core";
import { writeDurably } from "../durable-file.ts";
import { checkedCode, sha256Of } from "../rules.ts";
import type { CodeStore } from "../store.ts";

/** Code lives in files beside the database: SQLite would hold up every call while it wrote a large archive. */
export class CodeFiles implements CodeStore {
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** Writes even when the file is there, which mends a damaged copy and starts its grace period again. */
  async put(code: Buffer): Promise<string> {
    const sha256 = sha256Of(code);
    await writeDurably(join(this.#folder, sha256), code);
    return sha256;
  }

  async get(sha256: string): Promise<Buffer> {
    const code = await readFile(join(this.#folder, CodeRef.shape.sha256.parse(sha256))).catch((error) => {
      if (error.code !== "ENOENT") throw error;
    });
    return checkedCode(sha256, code ?? undefined);
  }

  /** Synchronous, so that no deploy starts to use a file between the check and its removal. */
  sweep(inUse: Set<string>, writtenBefore: number): void {
    for (const name of readdirSync(this.#folder).filter((name) => !inUse.has(name))) {
      const path = join(this.#folder, name);
      const stats = statSync(path, { throwIfNoEntry: false });
      const isAbandoned = name.endsWith(".partial") && Number(stats?.mtimeMs) < performance.timeOrigin;
      if (stats && (isAbandoned || stats.mtimeMs < writtenBefore)) rmSync(path, { force: true });
    }
  }
}
