import type { FunctionVersion } from "@fireworks/core";
import { type LiveChange, Release } from "../records.ts";
import { neededWith, versionsToDrop } from "../rules.ts";
import type { ReleaseStore } from "../store.ts";
import { type Database, type Packed, pack, unpack } from "./database.ts";

/** One document for each function, so that one write moves its live pointer. Lists are newest first. */
interface FunctionFields {
  live: string | null;
  kept: string[];
  history: LiveChange[];
  dropped: { id: string; at: number }[];
}

const NEW_FUNCTION: FunctionFields = { live: null, kept: [], history: [], dropped: [] };

const functionId = (namespace: string, name: string): string => `function:${namespace}/${name}`;
const releaseId = (id: string): string => `release:${id}`;

export const RELEASE_VIEWS = { code_in_use: { map: "function (doc) { if (doc.sha256) emit(doc.sha256, null); }" } };

export class CouchReleases implements ReleaseStore {
  readonly #database: Database;
  readonly #versionsKept: number;

  constructor(database: Database, versionsKept: number) {
    this.#database = database;
    this.#versionsKept = versionsKept;
  }

  makeLive(release: Release, at = Date.now()): Promise<void> {
    const { id, version } = release.version;
    return this.#keep(release, neededWith(release), ({ history }) => ({
      live: id,
      history: [{ versionId: id, version, at }, ...history],
    }));
  }

  add(release: Release, spared: string[]): Promise<void> {
    return this.#keep(release, [release.version.id, ...spared], () => ({}));
  }

  async #keep(
    release: Release,
    spared: string[],
    alsoChange: (old: FunctionFields) => Partial<FunctionFields>,
  ): Promise<void> {
    const { id, namespace, name, code } = release.version;
    await this.#database.update<Packed & { sha256: string }>(releaseId(id), (old) => {
      const stored = old && Release.parse(unpack(old));
      if (stored && stored.replaces === release.replaces) return undefined;
      return { sha256: code.sha256, ...pack({ ...(stored ?? release), replaces: release.replaces }) };
    });
    await this.#database.update<FunctionFields>(functionId(namespace, name), (stored) => {
      const old = stored ?? NEW_FUNCTION;
      const kept = old.kept.includes(id) ? old.kept : [id, ...old.kept];
      const dropped = old.dropped.filter((other) => other.id !== id);
      const changed = { ...old, kept, dropped, ...alsoChange(old) };
      return drop(changed, versionsToDrop(kept, changed.live ? [changed.live, ...spared] : spared, this.#versionsKept));
    });
  }

  async getLive(namespace: string, name: string): Promise<Release | undefined> {
    const { live } = await this.#function(namespace, name);
    return live ? this.get(live) : undefined;
  }

  async listLive(namespace?: string): Promise<Release[]> {
    const prefix = namespace ? functionId(namespace, "") : "function:";
    const functions = await this.#database.withPrefix<FunctionFields>(prefix);
    const changedAt = ({ history }: FunctionFields): number => history[0]?.at ?? 0;
    functions.sort((one, other) => changedAt(other) - changedAt(one));
    return this.#getMany(functions.flatMap(({ live }) => live ?? []));
  }

  async get(id: string): Promise<Release | undefined> {
    return (await this.#getMany([id]))[0];
  }

  async list(namespace: string, name: string): Promise<Release[]> {
    return this.#getMany((await this.#function(namespace, name)).kept);
  }

  async history(namespace: string, name: string): Promise<LiveChange[]> {
    return (await this.#function(namespace, name)).history;
  }

  drop({ namespace, name, id }: Pick<FunctionVersion, "namespace" | "name" | "id">): Promise<void> {
    return this.#database.update<FunctionFields>(functionId(namespace, name), (old) =>
      old?.kept.includes(id) && old.live !== id ? drop(old, [id]) : undefined,
    );
  }

  remove(namespace: string, name: string): Promise<void> {
    return this.#database.update<FunctionFields>(
      functionId(namespace, name),
      (old) => old && drop({ ...old, live: null }, old.kept),
    );
  }

  async sweep(droppedBefore: number): Promise<void> {
    for (const { _id, _rev, ...fields } of await this.#database.withPrefix<FunctionFields>("function:")) {
      const gone = fields.dropped.filter(({ at }) => at < droppedBefore);
      if (gone.length === 0) continue;
      const dropped = fields.dropped.filter(({ at }) => at >= droppedBefore);
      const isEmpty = fields.kept.length === 0 && dropped.length === 0;
      const isWritten = await this.#database.write({
        ...fields,
        _id,
        _rev,
        dropped,
        ...(isEmpty && { _deleted: true }),
      });
      // A function that has changed meanwhile may have taken one of them back.
      if (!isWritten) continue;
      const docs = await this.#database.getMany(gone.map(({ id }) => releaseId(id)));
      await this.#database.remove(docs.map((doc) => ({ id: doc._id, rev: doc._rev })));
    }
  }

  async codeInUse(): Promise<Set<string>> {
    return new Set((await this.#database.view("code_in_use", {})).map(({ key }) => String(key)));
  }

  async #function(namespace: string, name: string): Promise<FunctionFields> {
    return (await this.#database.get<FunctionFields>(functionId(namespace, name))) ?? NEW_FUNCTION;
  }

  async #getMany(ids: string[]): Promise<Release[]> {
    return (await this.#database.getMany<Packed>(ids.map(releaseId))).map((doc) => Release.parse(unpack(doc)));
  }
}

function drop({ live, kept, history, dropped }: FunctionFields, ids: string[]): FunctionFields {
  return {
    live,
    kept: kept.filter((id) => !ids.includes(id)),
    history: history.filter(({ versionId }) => !ids.includes(versionId)),
    dropped: [...ids.map((id) => ({ id, at: Date.now() })), ...dropped],
  };
}
