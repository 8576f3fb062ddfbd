/** The thread of `Searcher`. It answers each query with its rows, and ends if one fails. */

import { DatabaseSync } from "node:sqlite";
import { parentPort, workerData } from "node:worker_threads";
import { mentions } from "../record-text.ts";
import { BUSY_TIMEOUT_MS } from "./database.ts";
import type { Search } from "./searcher.ts";

const connection = new DatabaseSync(workerData as string, { readOnly: true, timeout: BUSY_TIMEOUT_MS });
connection.function("mentions", (logs, result, path, text) => {
  const record = { logs: JSON.parse(String(logs)), result: String(result), path: path?.toString() };
  return Number(mentions(record, String(text)));
});
parentPort?.on("message", ({ sql, values }: Search) => {
  parentPort?.postMessage(connection.prepare(sql).all(...values));
});
