import { createHash, randomUUID } from "node:crypto";
import { createWriteStream } from "node:fs";
import { mkdir, readdir, rename, rm, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { FwError, LIMITS, MIB } from "@fireworks/core";

/** What an object takes at the least, so that empty ones are bounded too. */
const LEAST_BYTES = 64 * 1024;

/** The bytes that one namespace's objects count for, including those that are still arriving. */
interface Usage {
  bytes: number;
}

interface StoredFile {
  path: string;
  size: number;
  mtimeMs: number;
}

/** Pipelines' objects on a controller's disk: a folder for each namespace, within its quota. */
export class ObjectFolder {
  readonly #root: string;
  readonly #quotaBytes: number;
  /** By folder. */
  readonly #usage = new Map<string, Promise<Usage>>();

  constructor(root: string, quotaBytes: number) {
    this.#root = root;
    this.#quotaBytes = quotaBytes;
  }

  pathOf(namespace: string, key: string): string {
    return join(this.#root, fileNameFor(namespace), fileNameFor(key));
  }

  /** An object is there whole or not at all. */
  async put(namespace: string, key: string, content: Readable, bytes: number): Promise<void> {
    const path = this.pathOf(namespace, key);
    const usage = await this.#usageOf(dirname(path));
    const cost = costOf(bytes);
    if (usage.bytes + cost > this.#quotaBytes) {
      throw new FwError("TOO_LARGE", `A namespace's objects may take ${this.#quotaBytes / MIB} MB.`, {
        remedy: "Use --store with S3, or raise FW_LIMIT_OBJECTS_MB.",
      });
    }
    usage.bytes += cost;
    const partial = `${path}.${randomUUID()}`;
    try {
      await pipeline(content, createWriteStream(partial, { mode: 0o600 }));
      await this.remove(path);
      await rename(partial, path);
    } catch (error) {
      usage.bytes -= cost;
      await rm(partial, { force: true });
      throw error;
    }
  }

  async remove(path: string): Promise<void> {
    const usage = await this.#usageOf(dirname(path));
    try {
      const { size } = await stat(path);
      await rm(path);
      usage.bytes -= costOf(size);
    } catch {
      // The object is not there, or another request has just removed it and given its bytes back. One that cannot be
      // removed goes on counting, and the sweep tries again.
    }
  }

  /** Removes what runs that were never finished have left. */
  async sweep(now: number): Promise<void> {
    // The root does not exist until the first object is stored.
    const folders = await readdir(this.#root).catch(() => []);
    for (const folder of folders) {
      for (const { path, mtimeMs } of await filesIn(join(this.#root, folder))) {
        if (now - mtimeMs > LIMITS.objectMs) await this.remove(path);
      }
    }
  }

  /** A folder is measured once, when it is first used, and its count is kept up to date from then on. */
  #usageOf(folder: string): Promise<Usage> {
    const known = this.#usage.get(folder);
    if (known) return known;
    const usage = measure(folder);
    this.#usage.set(folder, usage);
    // The caller gets the failure, and the next one measures again.
    usage.catch(() => this.#usage.delete(folder));
    return usage;
  }
}

const costOf = (bytes: number): number => Math.max(bytes, LEAST_BYTES);

const fileNameFor = (text: string): string => createHash("sha256").update(text).digest("hex").slice(0, 32);

async function measure(folder: string): Promise<Usage> {
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const files = await filesIn(folder);
  return { bytes: files.reduce((sum, { size }) => sum + costOf(size), 0) };
}

async function filesIn(folder: string): Promise<StoredFile[]> {
  const names = await readdir(folder);
  const files = await Promise.all(names.map((name) => describeFile(join(folder, name))));
  return files.filter((file) => file !== undefined);
}

async function describeFile(path: string): Promise<StoredFile | undefined> {
  try {
    const { size, mtimeMs } = await stat(path);
    return { path, size, mtimeMs };
  } catch {
    // It was removed or renamed after its folder was listed.
    return undefined;
  }
}
