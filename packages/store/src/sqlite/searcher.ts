import { once } from "node:events";
import { Worker } from "node:worker_threads";
import pLimit from "p-limit";

const SEARCH_MS = 120_000;

export interface Search {
  sql: string;
  values: (string | number)[];
}

/** Runs queries whose time grows with the number of records, one at a time, in a thread of its own. */
export class Searcher implements AsyncDisposable {
  readonly #path: string;
  readonly #inTurn = pLimit(1);
  #worker: Worker | undefined;

  constructor(path: string) {
    this.#path = path;
  }

  /** It sees what was committed before the call. */
  all<Row>(sql: string, ...values: Search["values"]): Promise<Row[]> {
    return this.#inTurn(() => this.#ask<Row>({ sql, values }));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#inTurn(() => this.#endWorker());
  }

  async #ask<Row>(search: Search): Promise<Row[]> {
    this.#worker ??= new Worker(new URL("./search-worker.ts", import.meta.url), { workerData: this.#path });
    const worker = this.#worker;
    worker.ref();
    worker.postMessage(search);
    try {
      const [rows] = await once(worker, "message", { signal: AbortSignal.timeout(SEARCH_MS) });
      // An idle thread must not keep the process alive.
      worker.unref();
      return rows;
    } catch (error) {
      await this.#endWorker();
      throw error;
    }
  }

  async #endWorker(): Promise<void> {
    const worker = this.#worker;
    this.#worker = undefined;
    await worker?.terminate();
  }
}
