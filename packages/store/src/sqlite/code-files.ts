import { randomUUID } from "node:crypto";
import { createReadStream, existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { MIB, Sha256 } from "@fireworks/core";
import { syncFolder, writeAndHash } from "../durable-file.ts";
import { checkedCode } from "../rules.ts";
import type { CodeStore } from "../store.ts";

/** Code lives in files beside the database: SQLite would hold up every call while it wrote a large archive. */
export class CodeFiles implements CodeStore {
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  async put(content: Iterable<Buffer> | AsyncIterable<Buffer>): Promise<string> {
    await using stack = new AsyncDisposableStack();
    const partial = stack.adopt(join(this.#folder, `${randomUUID()}.partial`), (path) => rm(path, { force: true }));
    const sha256 = await writeAndHash(partial, content);
    await rename(partial, join(this.#folder, sha256));
    await syncFolder(this.#folder);
    return sha256;
  }

  read(sha256: string): AsyncIterable<Buffer> {
    const path = join(this.#folder, Sha256.parse(sha256));
    async function* chunks(): AsyncGenerator<Buffer> {
      if (existsSync(path)) yield* createReadStream(path, { highWaterMark: MIB });
    }
    return checkedCode(sha256, chunks());
  }

  async bytesOf(sha256: string): Promise<number> {
    return statSync(join(this.#folder, Sha256.parse(sha256)), { throwIfNoEntry: false })?.size ?? 0;
  }

  /** The code that `work` adds goes at once if it fails. After a kill, the usual sweep finds that nothing uses it. */
  async removingOnFailure(work: () => Promise<void>): Promise<void> {
    const before = new Set(readdirSync(this.#folder));
    try {
      await work();
    } catch (error) {
      this.sweep(before, Number.POSITIVE_INFINITY);
      throw error;
    }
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
