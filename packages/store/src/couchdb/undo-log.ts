/**
 * CouchDB has no transactions, so an import keeps a log from which it can be undone: a database that says what each
 * document was before its first write. Destroying that database commits the import.
 *
 * The importer renews a lease in the log as it goes. If it is killed, whoever next opens or sweeps the store finds that
 * the lease has run out, and undoes the import.
 */
import { FwError } from "@fireworks/core";
import { type Database, type Doc, type Packed, pack, unpack } from "./database.ts";

const LEASE = "lease";
const LEASE_MS = 30_000;
const RENEW_MS = 5000;
const REMOVED_AT_ONCE = 500;

interface Lease {
  /** It is 0 once the import is being undone. */
  renewedAt: number;
}

const prefixFor = ({ name }: Database): string => `was:${name}/`;

export class UndoLog {
  readonly #log: Database;
  readonly #databases: Database[];
  #renewedAt: number | undefined;

  constructor(log: Database, databases: Database[]) {
    this.#log = log;
    this.#databases = databases;
  }

  /** When `work` ends, in whatever way, none of its writes may still be under way. */
  async run(work: () => Promise<void>): Promise<void> {
    await this.undoAbandoned(Date.now());
    if (!(await this.#log.create())) {
      const remedy = `If that one was killed, try again in ${LEASE_MS / 1000} s.`;
      throw new FwError("CONFLICT", "Another import is under way.", { remedy });
    }
    this.#renewedAt = undefined;
    try {
      await this.#logged(work);
    } catch (error) {
      // If CouchDB cannot do this now, the log stays, and it is done later.
      await this.#undo().catch(() => {});
      throw error;
    }
    await this.#log.destroy();
  }

  async undoAbandoned(now: number): Promise<void> {
    if (!(await this.#log.exists())) return;
    const lease = await this.#log.get<Lease>(LEASE);
    if ((lease?.renewedAt ?? 0) + LEASE_MS < now) await this.#undo();
  }

  async #logged(work: () => Promise<void>): Promise<void> {
    await this.#renew();
    using hooks = new DisposableStack();
    for (const database of this.#databases) {
      database.beforeWrite = (docs) => this.#note(database, docs);
      hooks.defer(() => {
        database.beforeWrite = undefined;
      });
    }
    await work();
    await this.#renew();
  }

  async #renew(): Promise<void> {
    const renewedAt = Date.now();
    await this.#log.update<Lease>(LEASE, (old) => {
      if (old?.renewedAt !== 0) return { renewedAt };
      throw new FwError("CONFLICT", "The import stood still for too long, and has been undone.", {
        remedy: "Run it again.",
      });
    });
    this.#renewedAt = renewedAt;
  }

  /** Of a document that is noted twice, the first entry stands. */
  async #note(database: Database, docs: Doc[]): Promise<void> {
    if (Date.now() - (this.#renewedAt ?? 0) > RENEW_MS) await this.#renew();
    if (docs.length === 0) return;
    const existing = new Set((await database.revisionsOf(docs.map(({ _id }) => _id))).map(({ id }) => id));
    const entries: (Doc & Packed)[] = [];
    for (const { _id: id, _rev } of docs) {
      const _id = prefixFor(database) + id;
      if (!existing.has(id)) entries.push({ _id, ...pack(null) });
      // A write that names no revision cannot change a document that exists.
      else if (_rev) entries.push({ _id, ...pack(await database.get(id)) });
    }
    await this.#log.writeMany(entries);
  }

  async #undo(): Promise<void> {
    await this.#log.update<Lease>(LEASE, () => ({ renewedAt: 0 }));
    for (const database of this.#databases) {
      const prefix = prefixFor(database);
      const added: string[] = [];
      for (const entry of await this.#log.withPrefix<Packed>(prefix)) {
        const id = entry._id.slice(prefix.length);
        const old = unpack(entry) as Doc | null;
        if (old) await database.update(id, () => old);
        else added.push(id);
      }
      while (added.length > 0) await database.remove(await database.revisionsOf(added.splice(0, REMOVED_AT_ONCE)));
    }
    await this.#log.destroy();
  }
}
