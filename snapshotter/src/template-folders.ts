import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readdir, rename, stat, utimes } from "node:fs/promises";
import { basename, join } from "node:path";
import { type FunctionVersion, type Settings, workFolderIn } from "@fireworks/core";
import { allocatedBytes, cacheKey, removeTree } from "@fireworks/native";
import { CODE_FOLDER } from "@fireworks/sandbox";

/** How exactly a folder's time of last use is kept across a restart. */
const STAMP_MS = 60_000;

interface Entry {
  /** Stands for the version's namespace. */
  owner: string;
  folder: string;
  bytes: number;
  stampedAt: number;
}

/** The clones that run from one folder. */
interface Holders {
  count: number;
  /** Set once the template is deleted. Resolves when its code has been moved aside, with where that is. */
  keptCode?: Promise<string>;
}

/**
 * Finished templates, named `VERSION-ID.RANDOM.OWNER`: a rebuilt one never takes a name that a restore may be reading.
 * Past the quota, the namespace that holds the most loses the one that it used longest ago.
 */
export class TemplateFolders {
  readonly #parent: string;
  readonly #workFolder: string;
  readonly #quotaBytes: number;
  /** By version id, least recently used first. */
  readonly #entries = new Map<string, Entry>();
  /** By folder. */
  readonly #holders = new Map<string, Holders>();
  #bytes = 0;

  private constructor(parent: string, work: string, quotaBytes: number) {
    this.#parent = parent;
    this.#workFolder = work;
    this.#quotaBytes = quotaBytes;
  }

  static async open(
    settings: Pick<Settings, "home">,
    name: string,
    quotaBytes = Number.POSITIVE_INFINITY,
  ): Promise<TemplateFolders> {
    const parent = join(settings.home, name);
    await removeTree(workFolderIn(settings.home));
    await mkdir(parent, { recursive: true, mode: 0o700 });
    const folders = new TemplateFolders(parent, workFolderIn(settings.home), quotaBytes);
    const found: [string, Entry][] = [];
    for (const entry of await readdir(parent)) {
      const folder = join(parent, entry);
      // One that cannot be read is found damaged when it is checked, and replaced then.
      const bytes = await allocatedBytes(folder).catch(() => 0);
      const [versionId = "", , owner = ""] = entry.split(".");
      found.push([versionId, { owner, folder, bytes, stampedAt: (await stat(folder)).mtimeMs }]);
    }
    found.sort(([, one], [, other]) => one.stampedAt - other.stampedAt);
    for (const [versionId, entry] of found) await folders.#add(versionId, entry);
    return folders;
  }

  /** Whether one more of the usual size would evict none. */
  get hasRoom(): boolean {
    return this.#bytes * (1 + 1 / Math.max(1, this.#entries.size)) <= this.#quotaBytes;
  }

  find(versionId: string): string | undefined {
    return this.#entries.get(versionId)?.folder;
  }

  noteUse(versionId: string): void {
    const entry = this.#entries.get(versionId);
    if (!entry) return;
    this.#entries.delete(versionId);
    this.#entries.set(versionId, entry);
    const now = new Date();
    if (now.getTime() - entry.stampedAt < STAMP_MS) return;
    entry.stampedAt = now.getTime();
    // The time only orders evictions after a restart, and the folder may be being deleted.
    utimes(entry.folder, now, now).catch(() => {});
  }

  /**
   * Keeps the folder's code for a clone, even if the template is deleted meanwhile. A function may open any of its
   * files at any time. A mount follows its folder when that is moved, so the code waits among the unfinished work.
   */
  hold(folder: string): AsyncDisposable {
    const holders = this.#holders.get(folder) ?? { count: 0 };
    this.#holders.set(folder, holders);
    holders.count++;
    return {
      [Symbol.asyncDispose]: async () => {
        if (--holders.count > 0) return;
        this.#holders.delete(folder);
        if (holders.keptCode) await removeTree(await holders.keptCode);
      },
    };
  }

  /** Moves a finished folder in, in place of the version's old one. */
  async adopt(
    { id: versionId, namespace }: Pick<FunctionVersion, "id" | "namespace">,
    finished: string,
  ): Promise<string> {
    const owner = cacheKey(namespace).slice(0, 12);
    const folder = join(this.#parent, [versionId, randomBytes(4).toString("hex"), owner].join("."));
    const bytes = await allocatedBytes(finished);
    await rename(finished, folder);
    await this.#add(versionId, { owner, folder, bytes, stampedAt: Date.now() });
    return folder;
  }

  async remove(unwanted: (versionId: string) => boolean): Promise<void> {
    await Promise.all([...this.#entries.keys()].filter(unwanted).map((versionId) => this.#delete(versionId)));
  }

  /** The newcomer stays even if it is past the quota alone, or its function could not run. */
  async #add(versionId: string, entry: Entry): Promise<void> {
    const deletions = [this.#delete(versionId)];
    this.#entries.set(versionId, entry);
    this.#bytes += entry.bytes;
    while (this.#bytes > this.#quotaBytes) {
      const unwanted = this.#nextToEvict(versionId);
      if (!unwanted) break;
      deletions.push(this.#delete(unwanted));
    }
    await Promise.all(deletions);
  }

  /** A namespace that holds no more than an equal share loses nothing. */
  #nextToEvict(newcomer: string): string | undefined {
    const byOwner = Map.groupBy(this.#entries, ([, { owner }]) => owner);
    let mostBytes = this.#quotaBytes / byOwner.size;
    let unwanted: string | undefined;
    for (const entries of byOwner.values()) {
      const bytes = entries.reduce((sum, [, entry]) => sum + entry.bytes, 0);
      const [oldest] = entries.find(([versionId]) => versionId !== newcomer) ?? [];
      if (oldest === undefined || bytes <= mostBytes) continue;
      mostBytes = bytes;
      unwanted = oldest;
    }
    return unwanted;
  }

  async #delete(versionId: string): Promise<void> {
    const entry = this.#entries.get(versionId);
    if (!entry) return;
    this.#entries.delete(versionId);
    this.#bytes -= entry.bytes;
    const holders = this.#holders.get(entry.folder);
    if (holders && existsSync(join(entry.folder, CODE_FOLDER))) {
      holders.keptCode = this.#moveCodeAside(entry.folder);
      await holders.keptCode;
    }
    await removeTree(entry.folder);
  }

  async #moveCodeAside(folder: string): Promise<string> {
    const aside = join(this.#workFolder, basename(folder));
    await mkdir(this.#workFolder, { recursive: true, mode: 0o700 });
    await rename(join(folder, CODE_FOLDER), aside);
    return aside;
  }
}
