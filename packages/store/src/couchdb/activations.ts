import { type ActivationRecord, type ActivationSummary, MIB } from "@fireworks/core";
import pLimit from "p-limit";
import { type RecordShelf, removeRecordsOf, sweepRecords } from "../record-sweep.ts";
import type { ActivationFilter, Page, Tally } from "../records.ts";
import type { Retention } from "../retention.ts";
import type { ActivationStore } from "../store.ts";
import { type Database, type Doc, type Packed, pack, unpack } from "./database.ts";
import { countRecords, listRecords, readSummary, SEARCH_VIEWS, tallyRecords } from "./record-search.ts";

type Content = Pick<ActivationRecord, "result" | "logs" | "sealedInput">;
type Fields = Packed & { namespace: string; name: string; start: number; bytes: number; summary: string };

/** Records that go to CouchDB in one request. */
interface Batch {
  docs: (Doc & Fields)[];
  bytes: number;
  /** Ends the wait for more records. */
  sendNow: () => void;
  written: Promise<void>;
}

/** Long enough for calls that end together to share one request. */
const BATCH_MS = 10;
const BATCH_BYTES = 8 * MIB;

export const ACTIVATION_VIEWS = {
  ...SEARCH_VIEWS,
  by_namespace: { map: "function (doc) { emit([doc.namespace, doc.start, doc._rev], doc.bytes); }", reduce: "_stats" },
};

export class CouchActivations implements ActivationStore {
  readonly #database: Database;
  /** Writes run one at a time, so that logs are appended only after their record has been stored. */
  readonly #inTurn = pLimit(1);
  #batch: Batch | undefined;

  constructor(database: Database) {
    this.#database = database;
  }

  put({ result, logs, sealedInput, ...summary }: ActivationRecord): Promise<void> {
    const doc = { _id: summary.activationId, ...fieldsOf(summary, { result, logs, sealedInput }) };
    if (!this.#batch || this.#batch.bytes > BATCH_BYTES) this.#batch = this.#newBatch();
    this.#batch.docs.push(doc);
    this.#batch.bytes += doc.bytes;
    return this.#batch.written;
  }

  #newBatch(): Batch {
    const docs: (Doc & Fields)[] = [];
    const { promise: due, resolve: sendNow } = Promise.withResolvers<void>();
    setTimeout(sendNow, BATCH_MS);
    const written = this.#inTurn(async () => {
      await due;
      if (this.#batch?.docs === docs) this.#batch = undefined;
      // An activation's first record must stand, but of two with one id in a request CouchDB keeps either.
      const firstById = new Map(docs.toReversed().map((doc) => [doc._id, doc]));
      await this.#database.writeMany([...firstById.values()]);
    });
    return { docs, bytes: 0, sendNow, written };
  }

  appendLogs(activationId: string, logs: string[]): Promise<void> {
    return this.#inTurn(() =>
      this.#database.update<Fields>(activationId, (old) => {
        if (!old) return undefined;
        const content = unpack(old) as Content;
        return fieldsOf(readSummary(old.summary), { ...content, logs: content.logs.concat(logs) });
      }),
    );
  }

  async get(namespace: string, activationId: string): Promise<ActivationRecord | undefined> {
    // CouchDB would take any other id for one of its own routes.
    if (!/^[0-9a-z][\w-]*$/i.test(activationId)) return undefined;
    await this.flush();
    const doc = await this.#database.get<Fields>(activationId);
    return doc?.namespace === namespace ? { ...readSummary(doc.summary), ...(unpack(doc) as Content) } : undefined;
  }

  async list(filter: ActivationFilter, page: Page): Promise<ActivationSummary[]> {
    await this.flush();
    return listRecords(this.#database, filter, page);
  }

  async count(filter: ActivationFilter): Promise<number> {
    await this.flush();
    return countRecords(this.#database, filter);
  }

  async tally(namespace: string, name: string): Promise<Tally[]> {
    await this.flush();
    return tallyRecords(this.#database, namespace, name);
  }

  async sweep(now: number, retention: Retention): Promise<void> {
    await this.flush();
    // CouchDB updates a view only when it is read. These reads keep those for searches from falling far behind.
    for (const view of Object.keys(SEARCH_VIEWS)) await this.#database.view(view, { reduce: false, limit: 1 });
    await sweepRecords(shelfIn(this.#database), now, retention);
  }

  async removeAll(namespace: string): Promise<void> {
    await this.flush();
    await removeRecordsOf(shelfIn(this.#database), namespace);
  }

  /** Resolves when every write begun so far has ended. */
  flush(): Promise<void> {
    this.#batch?.sendNow();
    return this.#inTurn(() => {});
  }
}

function shelfIn(database: Database): RecordShelf<{ id: string; rev: string; start: number; bytes: number }> {
  return {
    async usage() {
      const rows = await database.view<{ count: number; sum: number }>("by_namespace", { group_level: 1 });
      return rows.map(({ key, value }) => ({ namespace: (key as [string])[0], count: value.count, bytes: value.sum }));
    },
    async oldest(namespace, limit) {
      const query = { reduce: false, startkey: [namespace], endkey: [namespace, {}], limit };
      const rows = await database.view<number>("by_namespace", query);
      return rows.map(({ id, key, value: bytes }) => {
        const [, start, rev] = key as [string, number, string];
        return { id, rev, start, bytes };
      });
    },
    remove: (records) => database.remove(records),
  };
}

function fieldsOf(summary: ActivationSummary, content: Content): Fields {
  const { namespace, name, start } = summary;
  const text = JSON.stringify(summary);
  const bytes = [text, content.result, content.sealedInput ?? "", ...content.logs].reduce(
    (sum, part) => sum + Buffer.byteLength(part),
    0,
  );
  return { namespace, name, start, bytes, summary: text, ...pack(content) };
}
