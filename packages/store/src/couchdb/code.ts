/**
 * Code is kept in parts, each the attachment of a document, so that no request is large. The first part's id is the
 * SHA-256 of the whole, and the others' ids add `.1`, `.2` and so on.
 */
import { randomUUID } from "node:crypto";
import { createReadStream } from "node:fs";
import { mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { MIB, Sha256 } from "@fireworks/core";
import { writeAndHash } from "../durable-file.ts";
import { checkedCode } from "../rules.ts";
import type { CodeStore } from "../store.ts";
import type { Database } from "./database.ts";

const PART_BYTES = 4 * MIB;

const partId = (sha256: string, index: number): string => (index === 0 ? sha256 : `${sha256}.${index}`);

export class CouchCode implements CodeStore {
  readonly #database: Database;
  readonly #workFolder: string;

  constructor(database: Database, workFolder: string) {
    this.#database = database;
    this.#workFolder = workFolder;
  }

  /** The ids are known only when all has been read, so the content waits in a file meanwhile. */
  async put(content: Iterable<Buffer> | AsyncIterable<Buffer>): Promise<string> {
    await mkdir(this.#workFolder, { recursive: true, mode: 0o700 });
    await using stack = new AsyncDisposableStack();
    const file = stack.adopt(join(this.#workFolder, `code-${randomUUID()}`), (path) => rm(path, { force: true }));
    const sha256 = await writeAndHash(file, content);

    let first = Buffer.alloc(0);
    let index = 0;
    for await (const part of createReadStream(file, { highWaterMark: PART_BYTES })) {
      if (index === 0) first = part;
      else await this.#database.putBytes(partId(sha256, index), part);
      index++;
    }
    // The first part goes last. Format 1 kept code in one piece under that id, which so stays whole until now.
    await this.#database.putBytes(sha256, first);
    return sha256;
  }

  read(sha256: string): AsyncIterable<Buffer> {
    return checkedCode(sha256, this.#parts(Sha256.parse(sha256)));
  }

  bytesOf(sha256: string): Promise<number> {
    return this.#database.bytesWithPrefix(Sha256.parse(sha256));
  }

  sweep(inUse: Set<string>, writtenBefore: number): Promise<void> {
    return this.#database.removeOlder("by_age", writtenBefore, (id) => inUse.has(id.split(".")[0] ?? ""));
  }

  /** A part of any other length than the usual one is the last. */
  async *#parts(sha256: string): AsyncGenerator<Buffer> {
    for (let index = 0; ; index++) {
      const part = await this.#database.getBytes(partId(sha256, index));
      if (part) yield part;
      if (part?.length !== PART_BYTES) return;
    }
  }
}
