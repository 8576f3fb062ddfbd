/**
 * Writes and reads a bundle's layers: tar archives of files, folders and symbolic links, compressed with zstd.
 *
 * It uses the filesystem synchronously, which is several times quicker for many small files. So the daemon runs it
 * only in a process of its own. That starts at every deploy, so this file imports little, and is apart from the
 * package's index.
 */
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import type { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createZstdCompress, createZstdDecompress } from "node:zlib";
import { GIB, LIMITS, MIB } from "@fireworks/core/limits";
import { extract, type Header, type Pack, pack } from "tar-stream";

const CHUNK_BYTES = MIB;

/** All that is under `root`, parents first. No link is followed. */
export function listTree(root: string, isLeftOut: (path: string) => boolean = () => false): Map<string, fs.Stats> {
  const tree = new Map<string, fs.Stats>();
  const folders = [""];
  for (const folder of folders) {
    for (const name of fs.readdirSync(join(root, folder))) {
      const path = join(folder, name);
      if (isLeftOut(path)) continue;
      const stats = fs.lstatSync(join(root, path));
      tree.set(path, stats);
      if (stats.isDirectory()) folders.push(path);
    }
  }
  return tree;
}

/** Times are kept, since web servers tell a changed file from an old one by its time and size. */
export function packLayer(root: string, tree: Map<string, fs.Stats>): Readable {
  const archive = pack();
  const compressed = createZstdCompress({ chunkSize: CHUNK_BYTES });
  Promise.all([addEntries(archive, root, tree), pipeline(archive, compressed)]).catch((error) =>
    compressed.destroy(error),
  );
  return compressed;
}

async function addEntries(archive: Pack, root: string, tree: Map<string, fs.Stats>): Promise<void> {
  for (const [name, stats] of tree) {
    const path = join(root, name);
    const header = { name, mode: plainMode(stats.mode), mtime: stats.mtime };
    if (stats.isDirectory()) {
      await addWhole(archive, { ...header, type: "directory" });
    } else if (stats.isSymbolicLink()) {
      await addWhole(archive, { ...header, type: "symlink", linkname: fs.readlinkSync(path) });
    } else if (stats.isFile() && stats.size <= CHUNK_BYTES) {
      await addWhole(archive, header, fs.readFileSync(path));
    } else if (stats.isFile()) {
      const content = fs.createReadStream(path, { highWaterMark: CHUNK_BYTES });
      await pipeline(content, archive.entry({ ...header, size: stats.size }));
    }
  }
  archive.finalize();
}

function addWhole(archive: Pack, header: Parameters<Pack["entry"]>[0], content = Buffer.alloc(0)): Promise<void> {
  return new Promise((resolve, reject) => {
    archive.entry(header, content, (error) => (error ? reject(error) : resolve()));
  });
}

const plainMode = (mode: number): number => (mode & 0o111 ? 0o755 : 0o644);

/**
 * Unpacks layers, each over the last, into a folder that holds no links. Nothing lands outside it, whoever made them.
 * Links may lead anywhere, since only a guest follows them. They are made last, so nothing is written through one.
 */
export async function unpackLayers(layers: Iterable<() => Promise<Readable>>, root: string): Promise<void> {
  const writer = new TreeWriter(root);
  for (const open of layers) {
    const entries = extract();
    const write = async (): Promise<void> => {
      for await (const entry of entries) await writer.add(entry.header, entry as AsyncIterable<Buffer>);
    };
    await Promise.all([write(), pipeline(await open(), createZstdDecompress({ chunkSize: CHUNK_BYTES }), entries)]);
  }
  writer.makeLinks();
}

class TreeWriter {
  readonly #root: string;
  readonly #folders = new Set<string>();
  readonly #links = new Map<string, string>();
  #entries = 0;
  #bytes = 0;

  constructor(root: string) {
    this.#root = root;
  }

  async add(
    { name, type, linkname, mode = 0, mtime, size = 0 }: Header,
    content: AsyncIterable<Buffer>,
  ): Promise<void> {
    this.#count(size);
    const parts = name.split("/").filter((part) => !["", ".", ".."].includes(part));
    const path = join(this.#root, ...parts);
    if (parts.length === 0 || (type !== "file" && size > 0)) throw new Error(`A layer has the entry "${name}".`);
    this.#makeFolder(type === "directory" ? path : dirname(path));
    this.#links.delete(path);
    if (type === "symlink" && linkname) this.#links.set(path, linkname);

    using undo = new DisposableStack();
    const file = type === "file" ? undo.adopt(fs.openSync(path, "w"), fs.closeSync) : undefined;
    for await (const chunk of content) {
      if (file !== undefined) fs.writeFileSync(file, chunk);
    }
    if (file === undefined) return;
    fs.fchmodSync(file, plainMode(mode));
    if (mtime) fs.futimesSync(file, mtime, mtime);
  }

  /** A folder wins over a link of the same name, so no link is ever made through another. */
  makeLinks(): void {
    for (const [path, target] of this.#links) {
      const taken = fs.lstatSync(path, { throwIfNoEntry: false });
      if (taken?.isDirectory()) continue;
      if (taken) fs.rmSync(path);
      fs.symlinkSync(target, path);
    }
  }

  #makeFolder(path: string): void {
    if (this.#folders.has(path)) return;
    fs.mkdirSync(path, { recursive: true, mode: 0o755 });
    this.#folders.add(path);
  }

  #count(bytes: number): void {
    this.#entries++;
    this.#bytes += bytes;
    if (this.#entries > LIMITS.bundleEntries) throw tooLarge(`${LIMITS.bundleEntries} files`);
    if (this.#bytes > LIMITS.codeDriveBytes) throw tooLarge(`${LIMITS.codeDriveBytes / GIB} GB`);
  }
}

const tooLarge = (limit: string): RangeError =>
  new RangeError(`With its dependencies the function takes more than ${limit}.`);
