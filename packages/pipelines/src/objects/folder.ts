import { createHash, randomUUID } from "node:crypto";
import { createWriteStream } from "node:fs";
import { mkdir, readdir, rename, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { FwError, LIMITS, MIB } from "@fireworks/core";

/** What an object takes at the least, so that empty ones are bounded too. */
const LEAST_BYTES = 64 * 1024;

/** Pipelines' objects on a controller's disk: a folder for each namespace, within its quota. */
export class ObjectFolder {
  readonly #root: string;
  readonly #used = new Map<string, Promise<{ bytes: number }>>();

  constructor(root: string) {
    this.#root = root;
  }

  pathOf(namespace: string, key: string): string {
    const [folder, name] = [namespace, key].map((text) => createHash("sha256").update(text).digest("hex").slice(0, 32));
    return join(this.#root, folder as string, name as string);
  }

  /** An object is there whole or not at all. */
  async put(namespace: string, key: string, content: Readable, bytes: number): Promise<void> {
    const path = this.pathOf(namespace, key);
    const [used, cost] = [await this.#usedIn(join(path, "..")), Math.max(bytes, LEAST_BYTES)];
    if (used.bytes + cost > LIMITS.objectBytes) {
      throw new FwError("TOO_LARGE", `A namespace's objects may take ${LIMITS.objectBytes / MIB} MB.`, {
        remedy: "Use --store with S3, or raise FW_LIMIT_OBJECTS_MB.",
      });
    }
    used.bytes += cost;
    const partial = `${path}.${randomUUID()}`;
    try {
      await pipeline(content, createWriteStream(partial, { mode: 0o600 }));
      await this.remove(path);
      await rename(partial, path);
    } catch (error) {
      used.bytes -= cost;
      await rm(partial, { force: true });
      throw error;
    }
  }

  async remove(path: string): Promise<void> {
    const [used, found] = [await this.#usedIn(join(path, "..")), await stat(path).catch(() => undefined)];
    const wasRemoved =
      found &&
      (await rm(path).then(
        () => true,
        () => false,
      ));
    if (wasRemoved) used.bytes -= Math.max(found.size, LEAST_BYTES);
  }

  /** Removes what runs that were never finished have left. */
  async sweep(now: number): Promise<void> {
    for (const folder of await readdir(this.#root).catch(() => [])) {
      for (const { path, mtimeMs } of await filesIn(join(this.#root, folder)))
        if (now - mtimeMs > LIMITS.objectMs) await this.remove(path);
    }
  }

  #usedIn(folder: string): Promise<{ bytes: number }> {
    const count = async () => {
      await mkdir(folder, { recursive: true, mode: 0o700 });
      return { bytes: (await filesIn(folder)).reduce((sum, { size }) => sum + Math.max(size, LEAST_BYTES), 0) };
    };
    const used = this.#used.get(folder) ?? count();
    this.#used.set(folder, used);
    used.catch(() => this.#used.delete(folder));
    return used;
  }
}

async function filesIn(folder: string): Promise<{ path: string; size: number; mtimeMs: number }[]> {
  const paths = (await readdir(folder)).map((name) => join(folder, name));
  const found = await Promise.all(
    paths.map((path) =>
      stat(path).then(
        ({ size, mtimeMs }) => ({ path, size, mtimeMs }),
        () => [],
      ),
    ),
  );
  return found.flat();
}
