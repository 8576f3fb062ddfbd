import { randomUUID } from "node:crypto";
import { FwError, KIB } from "@fireworks/core";
import { losingRevisions } from "./conflicts.ts";
import type { Reply, Request, Server } from "./server.ts";

/** For a transfer of code, or a view that may have to catch up first. */
const SLOW_MS = 120_000;
const MAX_CONFLICTS = 50;
const PAGE_ROWS = 500;
/** A longer value becomes an attachment, since a document holds 8 MB at most and every view reads it whole. */
const MAX_INLINE_CHARS = 64 * KIB;
const ATTACHMENT = "content";
/** Fewer than half of a document's copies have taken the write. */
const NO_QUORUM = 202;
const MISSING = 404;
const CONFLICT = 409;

export interface Doc {
  _id: string;
  _rev?: string;
  _deleted?: boolean;
  /** When `update` made this revision. conflicts.ts says what it is for. */
  writtenAt?: number;
}

export type Views = Record<string, { map: string; reduce?: string }>;

/** A value as JSON text, which CouchDB leaves as it is, in the document or attached to it. */
export interface Packed {
  json?: string;
  _attachments?: Record<string, { content_type: string; data: string }>;
}

export interface Row<Value> {
  id: string;
  key: unknown;
  value: Value;
}

export function pack(value: unknown): Packed {
  const json = JSON.stringify(value);
  if (json.length <= MAX_INLINE_CHARS) return { json };
  const data = Buffer.from(json).toString("base64");
  return { _attachments: { [ATTACHMENT]: { content_type: "application/octet-stream", data } } };
}

export function unpack({ json, _attachments }: Packed): unknown {
  return JSON.parse(json ?? Buffer.from(_attachments?.[ATTACHMENT]?.data ?? "", "base64").toString());
}

/** One CouchDB database. */
export class Database {
  readonly name: string;
  /** If it is set, no document is written until this has resolved for it. */
  beforeWrite: ((docs: Doc[]) => Promise<void>) | undefined;
  readonly #server: Server;

  constructor(server: Server, name: string) {
    this.#server = server;
    this.name = name;
  }

  async exists(): Promise<boolean> {
    return (await this.#server.ask({ path: `/${this.name}` }, MISSING)).status !== MISSING;
  }

  /** Returns false if it is there already. `n` is the number of its copies. */
  async create(query: { n?: number } = {}): Promise<boolean> {
    try {
      await this.#server.ask({ method: "PUT", path: `/${this.name}`, query });
      return true;
    } catch (error) {
      // The status does not tell: of two hosts that create it at once, the loser gets either 412 or 500 "conflict".
      if (await this.exists()) return false;
      throw error;
    }
  }

  async destroy(): Promise<void> {
    await this.#server.ask({ method: "DELETE", path: `/${this.name}` }, MISSING);
  }

  /** Creates the database and its views, unless they exist. Each design's name is its view's too. */
  async ensure(views: Views = {}, query?: { n?: number }): Promise<void> {
    if (!(await this.exists())) await this.create(query);
    for (const [name, view] of Object.entries(views)) {
      const design = await this.get(`_design/${name}`);
      if (!design) await this.#put({ _id: `_design/${name}`, views: { [name]: view } });
    }
  }

  /** Changes with every write. On several nodes it may also change with none, and no part of it can be read. */
  async sequence(): Promise<string> {
    return (await this.ask<{ update_seq: string }>({ path: "" })).body.update_seq;
  }

  get<Fields>(id: string): Promise<(Doc & Fields) | undefined> {
    return this.#find({ path: pathOf(id), query: { attachments: true } });
  }

  /** Of those that exist. */
  async revisionsOf(ids: string[]): Promise<{ id: string; rev: string }[]> {
    const rows = await this.#rows<Row<{ rev: string; deleted?: true } | undefined>>("_all_docs", { keys: ids });
    return rows.flatMap(({ id, value }) => (value && !value.deleted ? [{ id, rev: value.rev }] : []));
  }

  /** Those that exist, in the order asked for. */
  async getMany<Fields>(ids: string[]): Promise<(Doc & Fields)[]> {
    return this.#withAttachments(await this.getManyBare<Fields>(ids));
  }

  /** As `getMany`, without what is attached to them. */
  async getManyBare<Fields>(ids: string[]): Promise<(Doc & Fields)[]> {
    const docs: (Doc & Fields)[] = [];
    for (let at = 0; at < ids.length; at += PAGE_ROWS) {
      docs.push(...(await this.#documents<Fields>({ keys: ids.slice(at, at + PAGE_ROWS) })));
    }
    return docs;
  }

  /** In order of id. */
  async withPrefix<Fields>(prefix: string): Promise<(Doc & Fields)[]> {
    const docs: (Doc & Fields)[] = [];
    const endkey = `${prefix}\u{10FFFF}`;
    for (let startkey: string | undefined = prefix; startkey !== undefined; ) {
      // One more than a page is asked for, and the next page starts with it.
      const page: (Doc & Fields)[] = await this.#documents<Fields>({ startkey, endkey, limit: PAGE_ROWS + 1 });
      docs.push(...page.slice(0, PAGE_ROWS));
      startkey = page[PAGE_ROWS]?._id;
    }
    return this.#withAttachments(docs);
  }

  /** Returns false if the document is not at the revision that it names. */
  async write<Fields>(doc: Doc & Fields): Promise<boolean> {
    return this.#isWritten(await this.#put(doc));
  }

  /** Passes over those that are not at the revision that they name. */
  async writeMany<Fields>(docs: (Doc & Fields)[]): Promise<void> {
    if (docs.length === 0) return;
    await this.beforeWrite?.(docs);
    const reply = await this.ask<{ error?: string; reason?: string }[]>({
      method: "POST",
      path: "_bulk_docs",
      json: { docs },
    });
    this.#isWritten(reply);
    const refused = reply.body.find(({ error }) => error && error !== "conflict");
    if (refused) throw this.#server.fault(`${refused.error}: ${refused.reason}`);
  }

  /** Applies `change` until no other writer gets in between. If it returns nothing, nothing is written. */
  async update<Fields>(id: string, change: (old: (Doc & Fields) | undefined) => Fields | undefined): Promise<void> {
    for (let attempt = 0; attempt < MAX_CONFLICTS; attempt++) {
      const old = await this.#getSettled<Fields>(id);
      const fields = change(old);
      if (!fields) return;
      const writtenAt = Math.max(Date.now(), (old?.writtenAt ?? 0) + 1);
      const reply = await this.#put({ ...fields, _id: id, _rev: old?._rev, writtenAt });
      if (reply.status === NO_QUORUM) await this.#takeBack(id, old, "_deleted" in (fields as object), reply.body.rev);
      if (this.#isWritten(reply)) return;
    }
    throw new FwError("OVERLOADED", `Too many writers are changing ${id} at once.`);
  }

  /** Leaves one revision of a document whose copies have been changed apart. */
  async settle(id: string): Promise<void> {
    const { body } = await this.ask<{ ok?: Doc }[]>({ path: pathOf(id), query: { open_revs: "all" } });
    const losers = losingRevisions(body.flatMap(({ ok }) => ok ?? []));
    await this.remove(losers.map(({ _rev }) => ({ id, rev: _rev })));
  }

  /** It leaves tombstones, for tombstones.ts. */
  remove(docs: { id: string; rev: string | undefined }[]): Promise<void> {
    return this.writeMany(docs.map(({ id, rev }) => ({ _id: id, _rev: rev, _deleted: true })));
  }

  async view<Value>(name: string, query: object): Promise<Row<Value>[]> {
    const path = `_design/${name}/_view/${name}`;
    return this.#rows<Row<Value>>(path, query, SLOW_MS);
  }

  /** Deletes the documents that a view of `time -> revision` lists before `time`, except those to `keep`. */
  async removeOlder(view: string, time: number, keep: (id: string) => boolean = () => false): Promise<void> {
    for (let skip = 0, more = true; more; ) {
      const rows = await this.view<string>(view, { endkey: time, inclusive_end: false, limit: PAGE_ROWS, skip });
      const unwanted = rows.filter(({ id }) => !keep(id));
      await this.remove(unwanted.map(({ id, value }) => ({ id, rev: value })));
      skip += rows.length - unwanted.length;
      more = rows.length === PAGE_ROWS;
    }
  }

  /** Stores bytes under the id, in place of any that are there. `at` is for `removeOlder`. */
  async putBytes(id: string, bytes: Buffer): Promise<void> {
    await this.beforeWrite?.([]);
    for (let attempt = 0; attempt < MAX_CONFLICTS; attempt++) {
      const old = await this.#find<Doc>({ path: pathOf(id) });
      const content = withAttachment({ _rev: old?._rev, at: Date.now() }, bytes);
      const reply = await this.ask({ method: "PUT", path: pathOf(id), content, ms: SLOW_MS }, CONFLICT);
      if (this.#isWritten(reply)) return;
    }
    throw new FwError("OVERLOADED", `Too many writers are changing ${id} at once.`);
  }

  getBytes(id: string): Promise<Buffer | undefined> {
    return this.#find({ path: `${pathOf(id)}/${ATTACHMENT}`, isBinary: true, ms: SLOW_MS });
  }

  /** How many bytes `putBytes` has stored under all the ids that start so. */
  async bytesWithPrefix(prefix: string): Promise<number> {
    type Stub = { _attachments?: Record<string, { length: number }> };
    const docs = await this.#documents<Stub>({ startkey: prefix, endkey: `${prefix}\u{10FFFF}` });
    return docs.reduce((sum, { _attachments }) => sum + (_attachments?.[ATTACHMENT]?.length ?? 0), 0);
  }

  /** The request's path is below the database's. */
  ask<Body>(request: Request, expected?: number): Promise<Reply<Body>> {
    return this.#server.ask({ ...request, path: `/${this.name}/${request.path}` }, expected);
  }

  async #find<Body>(request: Request): Promise<Body | undefined> {
    const { status, body } = await this.ask<Body>(request, MISSING);
    if (status !== MISSING) return body;
    // A database that has gone must not pass for a document that is not there.
    const { reason } = body as { reason?: string };
    if (reason === "Database does not exist.") throw this.#server.fault(reason);
    return undefined;
  }

  async #getSettled<Fields>(id: string): Promise<(Doc & Fields) | undefined> {
    const query = { attachments: true, conflicts: true, deleted_conflicts: true };
    const doc = await this.#find<Doc & Fields>({ path: pathOf(id), query });
    if (!doc || !("_conflicts" in doc || "_deleted_conflicts" in doc)) return doc;
    await this.settle(id);
    return this.get(id);
  }

  async #put<Fields>(doc: Doc & Fields): Promise<Reply<{ rev: string }>> {
    await this.beforeWrite?.([doc]);
    return this.ask({ method: "PUT", path: pathOf(doc._id), json: doc }, CONFLICT);
  }

  #isWritten({ status }: Reply<unknown>): boolean {
    if (status === NO_QUORUM) throw this.#server.fault("too few of its nodes have taken the write.");
    return status !== CONFLICT;
  }

  /** Puts the old content back with its old time, so that it loses to any write that the other nodes have taken. */
  async #takeBack(id: string, old: Doc | undefined, wasDeletion: boolean, revision: string): Promise<void> {
    // A deleted document is made again by a write that names no revision.
    await this.#put({ ...(old ?? { _deleted: true }), _id: id, _rev: wasDeletion ? undefined : revision });
  }

  async #documents<Fields>(selection: object): Promise<(Doc & Fields)[]> {
    const rows = await this.#rows<{ doc?: Doc & Fields }>("_all_docs", { ...selection, include_docs: true });
    return rows.flatMap(({ doc }) => (doc ? [doc] : []));
  }

  /** Each is read by itself, since together they could be longer than any string. One that has gone is left out. */
  async #withAttachments<Fields>(docs: (Doc & Fields)[]): Promise<(Doc & Fields)[]> {
    const whole: (Doc & Fields)[] = [];
    for (const doc of docs) {
      const read = "_attachments" in doc ? await this.get<Fields>(doc._id) : doc;
      if (read) whole.push(read);
    }
    return whole;
  }

  /** A list that is cut short must not pass for a whole one: the sweep removes whatever no list names. */
  async #rows<Item>(path: string, json: object, ms?: number): Promise<Item[]> {
    const { body } = await this.ask<{ rows?: Item[]; error?: string }>({ method: "POST", path, json, ms });
    if (body.rows && !body.error) return body.rows;
    throw this.#server.fault(`its list is not whole: ${body.error ?? "it has no rows"}.`);
  }
}

/** As a multipart body, in which the bytes need no base64. */
function withAttachment(doc: object, bytes: Buffer): Request["content"] {
  const boundary = randomUUID();
  const stub = { follows: true, length: bytes.length, content_type: "application/octet-stream" };
  const json = JSON.stringify({ ...doc, _attachments: { [ATTACHMENT]: stub } });
  const head = `--${boundary}\r\nContent-Type: application/json\r\n\r\n${json}\r\n--${boundary}\r\n\r\n`;
  return {
    type: `multipart/related; boundary="${boundary}"`,
    bytes: Buffer.concat([Buffer.from(head), bytes, Buffer.from(`\r\n--${boundary}--`)]),
  };
}

const pathOf = (id: string): string => encodeURIComponent(id).replace(/^_design%2F/, "_design/");

/** For `removeOlder`. */
export const BY_AGE = { map: "function (doc) { if (doc.at) emit(doc.at, doc._rev); }" };
