/** Finds activation records. A view answers for a name, a time and an outcome. A version or a text needs a scan. */
import { type ActivationRecord, ActivationSummary, giveWayNowAndThen, LIMITS } from "@fireworks/core";
import { mentions } from "../record-text.ts";
import type { ActivationFilter, Page, Tally } from "../records.ts";
import { type Database, type Packed, type Row, unpack } from "./database.ts";

const SCANNED_AT_ONCE = 500;
/** Each may have megabytes. */
const READ_AT_ONCE = 20;

/** In a key, "" stands for any function. */
export const SEARCH_VIEWS = {
  by_start: {
    map: `function (doc) {
      emit([doc.namespace, "", doc.start], doc.summary);
      emit([doc.namespace, doc.name, doc.start], doc.summary);
    }`,
    reduce: "_count",
  },
  by_end: {
    map: `function (doc) {
      var summary = JSON.parse(doc.summary);
      var isFailure = summary.status !== "success";
      ["", doc.name].forEach(function (name) {
        emit([doc.namespace, name, "all", summary.end], [summary.version, isFailure]);
        if (isFailure) emit([doc.namespace, name, "failed", summary.end], [summary.version, true]);
      });
    }`,
    reduce: "_count",
  },
  by_minute: {
    map: `function (doc) {
      var summary = JSON.parse(doc.summary);
      var key = [doc.namespace, doc.name, Math.floor(summary.end / 60000), summary.version, summary.status !== "success"];
      emit(key, Math.max(0, summary.end - summary.acceptedAt));
    }`,
    reduce: "_stats",
  },
};

/** A row of `by_start` has the summary. One of `by_end` has only the version, and whether the call failed. */
type Listed = Row<string | [string, boolean]>;

export const readSummary = (text: string): ActivationSummary => ActivationSummary.parse(JSON.parse(text));

export async function listRecords(
  database: Database,
  filter: ActivationFilter,
  { limit, skip }: Page,
): Promise<ActivationSummary[]> {
  const rows = needsScan(filter)
    ? (await scan(database, filter, skip + limit)).slice(skip)
    : await query<Listed["value"]>(database, filter, { reduce: false, limit, skip });
  if (filter.by !== "end") return rows.map(({ value }) => readSummary(String(value)));
  const docs = await database.getManyBare<{ summary: string }>(rows.map(({ id }) => id));
  return docs.map(({ summary }) => readSummary(summary));
}

export async function countRecords(database: Database, filter: ActivationFilter): Promise<number> {
  if (needsScan(filter)) return (await scan(database, filter, Number.POSITIVE_INFINITY)).length;
  const [total] = await query<number>(database, filter, {});
  return total?.value ?? 0;
}

export async function tallyRecords(database: Database, namespace: string, name: string): Promise<Tally[]> {
  const range = { startkey: [namespace, name], endkey: [namespace, name, {}], group: true };
  const rows = await database.view<Record<"count" | "sum" | "max", number>>("by_minute", range);
  return rows.map(({ key, value }) => {
    const [, , minute, version, isFailure] = key as [string, string, number, string, boolean];
    return { minute, version, isFailure, calls: value.count, totalMs: value.sum, longestMs: value.max };
  });
}

function needsScan({ version, text, isFailure, by }: ActivationFilter): boolean {
  const viewKnowsOutcome = isFailure === undefined || (isFailure && by === "end");
  return version !== undefined || text !== undefined || !viewKnowsOutcome;
}

async function query<Value>(database: Database, filter: ActivationFilter, options: object): Promise<Row<Value>[]> {
  const { namespace, name = "", isFailure, by, since = 0, upto = Number.MAX_SAFE_INTEGER } = filter;
  if (since > upto) return [];
  const prefix = by === "end" ? [namespace, name, isFailure ? "failed" : "all"] : [namespace, name];
  const range = { descending: true, startkey: [...prefix, upto], endkey: [...prefix, since] };
  return database.view<Value>(by === "end" ? "by_end" : "by_start", { ...range, ...options });
}

/** The first rows that fit the whole filter: `wanted` of them, if there are so many. */
async function scan(database: Database, filter: ActivationFilter, wanted: number): Promise<Listed[]> {
  const { text } = filter;
  const found: Listed[] = [];
  let searchable: number = LIMITS.searchedRecords;
  for (let from = {}, hasMore = true; hasMore && found.length < wanted && searchable > 0; ) {
    // One more than a page is asked for, and the next page starts with it.
    const page = await query<Listed["value"]>(database, filter, { reduce: false, limit: SCANNED_AT_ONCE + 1, ...from });
    const next = page[SCANNED_AT_ONCE];
    hasMore = next !== undefined;
    from = { startkey: next?.key, startkey_docid: next?.id };
    const fitting = page.slice(0, SCANNED_AT_ONCE).filter((row) => fits(row, filter));
    if (text === undefined) {
      found.push(...fitting);
    } else {
      found.push(...(await thoseMentioning(database, fitting.slice(0, searchable), text)));
      searchable -= fitting.length;
    }
  }
  return found.slice(0, wanted);
}

function fits({ value }: Listed, filter: ActivationFilter): boolean {
  const ofSummary = ({ version, status }: ActivationSummary): [string, boolean] => [version, status !== "success"];
  const [version, isFailure] = typeof value === "string" ? ofSummary(JSON.parse(value)) : value;
  return (filter.version ?? version) === version && (filter.isFailure ?? isFailure) === isFailure;
}

async function thoseMentioning(database: Database, rows: Listed[], text: string): Promise<Listed[]> {
  const ids = new Set<string>();
  for (let at = 0; at < rows.length; at += READ_AT_ONCE) {
    const group = rows.slice(at, at + READ_AT_ONCE).map(({ id }) => id);
    for (const doc of await database.getMany<Packed & { summary: string }>(group)) {
      const { logs, result } = unpack(doc) as ActivationRecord;
      await giveWayNowAndThen(0, result);
      if (mentions({ logs, result, path: readSummary(doc.summary).http?.path }, text)) ids.add(doc._id);
    }
  }
  return rows.filter(({ id }) => ids.has(id));
}
