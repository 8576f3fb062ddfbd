import { LIMITS } from "@fireworks/core";
import type { ActivationFilter } from "../records.ts";
import type { Search } from "./searcher.ts";

const timeOf = ({ by }: ActivationFilter): string => (by === "end" ? "ended" : "start");

export const latestFirst = (filter: ActivationFilter): string => `ORDER BY ${timeOf(filter)} DESC, rowid DESC`;

/** A query for the rowids of the records that fit the filter, latest first. */
export function matchingRows(filter: ActivationFilter): Search {
  const { namespace, name, version, isFailure, text, since = 0, upto = Number.MAX_SAFE_INTEGER } = filter;
  const conditions = ["namespace = ?", `${timeOf(filter)} BETWEEN ? AND ?`];
  const values = [namespace, since, upto];
  const failed = isFailure === undefined ? undefined : Number(isFailure);
  for (const [column, value] of Object.entries({ name, version, failed })) {
    if (value === undefined) continue;
    conditions.push(`${column} = ?`);
    values.push(value);
  }
  const sql = `SELECT rowid FROM activations WHERE ${conditions.join(" AND ")} ${latestFirst(filter)}`;
  if (text === undefined) return { sql, values };

  const hasText = "mentions(logs, result, summary ->> '$.http.path', ?)";
  return {
    sql: `SELECT rowid FROM activations WHERE rowid IN (${sql} LIMIT ?) AND ${hasText} ${latestFirst(filter)}`,
    values: [...values, LIMITS.searchedRecords, text],
  };
}
