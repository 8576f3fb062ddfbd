import { FwError, KIB } from "@fireworks/core";
import type { RequestOptions, ServerScope } from "nano";

const USUAL_MS = 10_000;
/** For a transfer of code, or a view that may have to catch up first. */
const SLOW_MS = 120_000;
const MAX_CONFLICTS = 50;
const PAGE_ROWS = 500;
/** A longer value becomes an attachment, since a document holds 8 MB at most and every view reads it whole. */
const MAX_INLINE_CHARS = 64 * KIB;
const ATTACHMENT = "content";

export interface Doc {
  _id: string;
  _rev?: string;
  _deleted?: boolean;
}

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

/** One CouchDB database. Every request has a deadline, and every fault names the server. */
export class Database {
  readonly #server: ServerScope;
  readonly #name: string;
  readonly #shownUrl: string;

  constructor(server: ServerScope, name: string, shownUrl: string) {
    this.#server = server;
    this.#name = name;
    this.#shownUrl = shownUrl;
  }

  /** Creates the database and its views, unless they exist. Each design's name is its view's too. */
  async ensure(views: Record<string, { map: string; reduce?: string }> = {}): Promise<void> {
    const exists = await this.#request({}, 404);
    // The status 412 means that another host has just created it.
    if (!exists) await this.#request({ method: "PUT" }, 412);
    for (const [name, view] of Object.entries(views)) {
      const design = await this.get(`_design/${name}`);
      if (!design) await this.write({ _id: `_design/${name}`, views: { [name]: view } });
    }
  }

  /** Changes with every write. On several nodes it may also change with none, and no part of it can be read. */
  async sequence(): Promise<string> {
    const info = await this.#request<{ update_seq: string }>({});
    return info?.update_seq ?? "";
  }

  get<Fields>(id: string): Promise<(Doc & Fields) | undefined> {
    return this.#request({ path: pathOf(id), qs: { attachments: true } }, 404);
  }

  /** Those that exist, in the order asked for. */
  async getMany<Fields>(ids: string[]): Promise<(Doc & Fields)[]> {
    const docs: (Doc & Fields)[] = [];
    for (let at = 0; at < ids.length; at += PAGE_ROWS) {
      docs.push(...(await this.#documents<Fields>({ keys: ids.slice(at, at + PAGE_ROWS) })));
    }
    return this.#withAttachments(docs);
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
    return (await this.#request({ method: "PUT", path: pathOf(doc._id), body: doc }, 409)) !== undefined;
  }

  /** Passes over those that are not at the revision that they name. */
  async writeMany<Fields>(docs: (Doc & Fields)[]): Promise<void> {
    if (docs.length === 0) return;
    const results = await this.#request<{ error?: string; reason?: string }[]>({
      method: "POST",
      path: "_bulk_docs",
      body: { docs },
    });
    const refused = results?.find(({ error }) => error && error !== "conflict");
    if (refused) throw this.#fault(`${refused.error}: ${refused.reason}`);
  }

  /** Applies `change` until no other writer gets in between. If it returns nothing, nothing is written. */
  async update<Fields>(id: string, change: (old: (Doc & Fields) | undefined) => Fields | undefined): Promise<void> {
    for (let attempt = 0; attempt < MAX_CONFLICTS; attempt++) {
      const old = await this.get<Fields>(id);
      const fields = change(old);
      if (!fields) return;
      const isWritten = await this.write({ ...fields, _id: id, _rev: old?._rev });
      if (isWritten) return;
    }
    throw new FwError("OVERLOADED", `Too many writers are changing ${id} at once.`);
  }

  /** It leaves tombstones. `_purge` would not, but after it CouchDB 3.3.1 has been seen to list removed records. */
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
    for (let attempt = 0; attempt < MAX_CONFLICTS; attempt++) {
      const old = await this.#request<Doc>({ path: pathOf(id) }, 404);
      const _attachments = {
        [ATTACHMENT]: { follows: true, length: bytes.length, content_type: "application/octet-stream" },
      };
      const doc = JSON.stringify({ _rev: old?._rev, at: Date.now(), _attachments });
      const parts = [
        { name: "document", data: doc, content_type: "application/json" },
        { name: ATTACHMENT, data: bytes, content_type: "application/octet-stream" },
      ];
      const isWritten = await this.#request({ method: "PUT", path: pathOf(id), multipart: parts }, 409, SLOW_MS);
      if (isWritten) return;
    }
    throw new FwError("OVERLOADED", `Too many writers are changing ${id} at once.`);
  }

  getBytes(id: string): Promise<Buffer | undefined> {
    return this.#request({ path: `${pathOf(id)}/${ATTACHMENT}` }, 404, SLOW_MS);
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
  async #rows<Item>(path: string, body: object, ms = USUAL_MS): Promise<Item[]> {
    const reply = await this.#request<{ rows?: Item[]; error?: string }>({ method: "POST", path, body }, undefined, ms);
    if (!reply?.rows || reply.error) throw this.#fault(`its list is not whole: ${reply?.error ?? "it has no rows"}.`);
    return reply.rows;
  }

  /** Returns undefined for the status `expected`. */
  async #request<Reply>(options: RequestOptions, expected?: number, ms = USUAL_MS): Promise<Reply | undefined> {
    try {
      const reply = await this.#server.request({
        db: this.#name,
        ...options,
        signal: AbortSignal.timeout(ms),
      } as RequestOptions);
      // CouchDB sends its status before a long reply, and nano gives one that then breaks off as an empty text.
      if (typeof reply !== "object" || reply === null) throw new Error("its reply cannot be read.");
      return reply;
    } catch (error) {
      const { statusCode, message, reason } = error as Error & { statusCode?: number; reason?: string };
      // A database that has gone must not pass for a document that is not there.
      const lacksDatabase = options.path !== undefined && reason === "Database does not exist.";
      if (statusCode !== undefined && statusCode === expected && !lacksDatabase) return undefined;
      throw this.#fault(message.replace(/^error happened in your connection\. Reason: (?:Error: )?/, ""));
    }
  }

  #fault(detail: string): FwError {
    return new FwError("SERVICE_UNREACHABLE", `CouchDB (${this.#shownUrl}) cannot be used: ${detail}`);
  }
}

const pathOf = (id: string): string => encodeURIComponent(id).replace(/^_design%2F/, "_design/");

/** For `removeOlder`. */
export const BY_AGE = { map: "function (doc) { if (doc.at) emit(doc.at, doc._rev); }" };
