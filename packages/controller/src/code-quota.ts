import { type FunctionVersion, FwError, MIB } from "@fireworks/core";
import type { Release, Store } from "@fireworks/store";
import type { Catalog } from "./catalog.ts";
import type { FullName } from "./entities/schemas.ts";

/** How long an upload that no version has taken up counts. The store keeps it for that long. */
const UPLOAD_MS = 2 * 3_600_000;

/** Bytes by SHA-256, so that what versions share counts once. */
type Sizes = Map<string, number>;

export type VersionName = Pick<FunctionVersion, "namespace" | "name" | "id">;

interface KeptVersion {
  version: VersionName;
  createdAt: number;
  /** It is live, or is the one that a rollback would go to. */
  isNeeded: boolean;
  sizes: Sizes;
}

function totalOf(all: Sizes[]): number {
  const merged = new Map(all.flatMap((sizes) => [...sizes]));
  return merged.values().reduce((sum, bytes) => sum + bytes, 0);
}

/** Holds each namespace's stored code to the limit. Its own old versions make way first, and then it is refused. */
export class CodeQuota {
  readonly #store: Store;
  readonly #catalog: Catalog;
  readonly #limitBytes: number;
  /** By namespace, and then by `#stateOf` a function. */
  readonly #kept = new Map<string, Map<string, KeptVersion[]>>();
  /** Those that came through this controller, and are in no version yet. */
  #uploads: { namespace: string; sha256: string; bytes: number; at: number }[] = [];

  constructor(store: Store, catalog: Catalog, limitBytes: number) {
    this.#store = store;
    this.#catalog = catalog;
    this.#limitBytes = limitBytes;
  }

  /** Stores a source, unless the namespace has already sent as much as it may keep, and deployed none of it. */
  async put(namespace: string, content: AsyncIterable<Buffer>): Promise<string> {
    this.#uploads = this.#uploads.filter(({ at }) => Date.now() - at < UPLOAD_MS);
    const unused = this.#uploads.filter((upload) => upload.namespace === namespace);
    if (totalOf([new Map(unused.map(({ sha256, bytes }) => [sha256, bytes]))]) >= this.#limitBytes) {
      throw new FwError("OVERLOADED", `Uploads that were never deployed already take ${this.#limitBytes / MIB} MB.`, {
        remedy: "Each counts for 2 hours.",
      });
    }
    const sha256 = await this.#store.code.put(content);
    this.#uploads.push({ namespace, sha256, bytes: await this.#store.code.bytesOf(sha256), at: Date.now() });
    return sha256;
  }

  /** For a version that has been built. Throws if it cannot fit, and otherwise returns the old ones that must go. */
  async admit(version: FunctionVersion, goesLive: boolean): Promise<VersionName[]> {
    const { namespace, name, code } = version;
    const own = await this.#sizesOf(version);
    const kept = await this.#keptIn(namespace);
    const replacedId = this.#catalog.find(version)?.release.version.id;
    const isNeeded = (old: KeptVersion): boolean => {
      const { id } = old.version;
      if (goesLive && old.version.name === name) return id === replacedId || id === version.id;
      return old.isNeeded || id === this.#catalog.shareOf(old.version)?.action.release.version.id;
    };
    const needed = [own, ...kept.filter(isNeeded).map(({ sizes }) => sizes)];
    if (totalOf(needed) > this.#limitBytes) throw this.#refusal();
    this.#uploads = this.#uploads.filter((upload) => upload.namespace !== namespace || upload.sha256 !== code.sha256);

    const counted: Sizes = new Map(needed.flatMap((sizes) => [...sizes]));
    let bytes = totalOf([counted]);
    const newestFirst = kept.filter((old) => !isNeeded(old)).sort((one, other) => other.createdAt - one.createdAt);
    const firstPast = newestFirst.findIndex(({ sizes }) => {
      for (const [sha256, size] of sizes) {
        if (!counted.has(sha256)) bytes += size;
        counted.set(sha256, size);
      }
      return bytes > this.#limitBytes;
    });
    return firstPast < 0 ? [] : newestFirst.slice(firstPast).map((old) => old.version);
  }

  async drop(versions: VersionName[]): Promise<void> {
    for (const version of versions) {
      await this.#store.releases.drop(version);
      this.#kept.get(version.namespace)?.delete(this.#stateOf(version));
    }
  }

  async #keptIn(namespace: string): Promise<KeptVersion[]> {
    const known = this.#kept.get(namespace);
    const current = new Map<string, KeptVersion[]>();
    for (const name of this.#catalog.actionNames(namespace)) {
      const live = this.#catalog.find(name)?.release;
      const state = this.#stateOf(name);
      if (live) current.set(state, known?.get(state) ?? (await this.#keptWith(live)));
    }
    this.#kept.set(namespace, current);
    return [...current.values()].flat();
  }

  /** A function gets another version only as its live one or as its staged one. */
  #stateOf(name: FullName): string {
    const stagedId = this.#catalog.entities.find("rollout", name)?.stagedId;
    return `${this.#catalog.find(name)?.release.version.id} ${stagedId}`;
  }

  async #keptWith({ version: { namespace, name, id: liveId }, replaces }: Release): Promise<KeptVersion[]> {
    const releases = await this.#store.releases.list(namespace, name);
    return Promise.all(
      releases.map(async ({ version, createdAt }) => ({
        version: { namespace, name, id: version.id },
        createdAt,
        isNeeded: version.id === liveId || version.id === replaces,
        sizes: await this.#sizesOf(version),
      })),
    );
  }

  async #sizesOf({ id, code }: FunctionVersion): Promise<Sizes> {
    const layers = (await this.#store.bundles.get(id))?.layers ?? [];
    const sizes: Sizes = new Map(layers.map(({ sha256, bytes }) => [sha256, bytes]));
    return sizes.set(code.sha256, await this.#store.code.bytesOf(code.sha256));
  }

  #refusal(): FwError {
    return new FwError("TOO_LARGE", `The namespace's functions would take more than ${this.#limitBytes / MIB} MB.`, {
      remedy: "Delete some. The operator sets the limit with FW_LIMIT_STORED_CODE_MB.",
    });
  }
}
