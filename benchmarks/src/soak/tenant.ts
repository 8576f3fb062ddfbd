import { deepStrictEqual, ok, strictEqual } from "node:assert";
import { setTimeout as sleep } from "node:timers/promises";
import { ON_DEMAND } from "../contenders/factors.ts";
import { postJson } from "../http.ts";
import type { Installation } from "../installation.ts";
import { workloadPath } from "../measure.ts";

const RETRY_MS = 200;
const OUTAGE_MS = 300_000;
const RECORDS_MS = 300_000;
const PAGE_RECORDS = 200;
const BY_A_KILL = ["VMM_EXITED", "GUEST_LOST", "INVOKER_LOST", "CONTROLLER_LOST", "SERVICE_UNREACHABLE"];

const PATHS = {
  blocking: "fn/warm",
  restored: "fn/fresh",
  web: "fn/site",
  sequence: "fn/twice",
  asynchronous: "api/v1/namespaces/_/actions/warm",
  "asynchronous sequence": "api/v1/namespaces/_/actions/twice",
};
export type Kind = keyof typeof PATHS;

interface Accepted {
  id: number;
  kind: Kind;
  status: number | undefined;
}

interface StoredRecord {
  activationId: string;
  cause?: string;
  failure?: { code: string };
  response: { success: boolean; result: unknown };
}

/** One namespace, and the calls of its that have been accepted and not yet checked. */
export class Tenant {
  /** Requests that got no activation id, and were sent again. */
  refused = 0;
  readonly #platform: Installation;
  readonly #authorization: string;
  /** By activation id. */
  readonly #accepted = new Map<string, Accepted>();
  #since = Date.now();

  private constructor(platform: Installation, key: string) {
    this.#platform = platform;
    this.#authorization = `Bearer ${key}`;
  }

  static async create(platform: Installation, name: string): Promise<Tenant> {
    const { key } = await platform.json<{ key: string }>("namespace", "create", name);
    const echo = ["deploy", workloadPath("echo.js"), "--warmup", '{"id":1}'];
    const commands = [
      [...echo, "--name", "warm", "--spares", "0", "--max-clones", "2"],
      [...echo, "--name", "fresh", ...ON_DEMAND],
      ["deploy", workloadPath("echo-server.js"), "--name", "site", "--spares", "0", "--max-clones", "1"],
      ["sequence", "twice", "warm", "warm"],
    ];
    for (const command of commands) {
      const { status, stderr } = await platform.run(command, "", { FW_URL: platform.status.url, FW_KEY: key });
      strictEqual(status, 0, stderr);
    }
    return new Tenant(platform, key);
  }

  /** Resolves when the platform has given the call an id. */
  async call(id: number, kind: Kind): Promise<void> {
    for (const deadline = Date.now() + OUTAGE_MS; Date.now() < deadline; await sleep(RETRY_MS)) {
      const url = `${this.#platform.status.url}/${PATHS[kind]}`;
      // There is no reply while the platform is down.
      const reply = await postJson(url, { id }, this.#authorization).catch(() => undefined);
      const activationId = reply?.headers["x-fw-activation-id"];
      if (reply && activationId) {
        if (reply.status === 200) deepStrictEqual(JSON.parse(reply.text), { id });
        this.#accepted.set(String(activationId), { id, kind, status: reply.status });
        return;
      }
      ok(!reply || reply.status === 503 || reply.status === 429, `Call ${id} was refused: ${reply?.text}`);
      this.refused++;
    }
    throw new Error(`Call ${id} was never accepted.`);
  }

  /** Throws unless each accepted call has exactly one record, which fits its reply. Returns how many a kill ended. */
  async checkRecords(): Promise<number> {
    const records = await this.#recordsOnceAllHaveEnded();
    const byId = Map.groupBy(records, ({ activationId }) => activationId);
    const byCause = Map.groupBy(records, ({ cause }) => cause);
    let killed = 0;
    for (const [activationId, call] of this.#accepted) {
      const [record, ...others] = byId.get(activationId) ?? [];
      ok(record && others.length === 0, `${activationId} has ${others.length + 1} records.`);
      ok((byCause.get(activationId)?.length ?? 0) <= 2, `A step of ${activationId} ran twice.`);
      checkRecord(call, record);
      if (!record.response.success) killed++;
    }
    this.#accepted.clear();
    this.#since = Date.now();
    return killed;
  }

  async #recordsOnceAllHaveEnded(): Promise<StoredRecord[]> {
    for (const deadline = Date.now() + RECORDS_MS; ; await sleep(1000)) {
      const records = await this.#records();
      const found = new Set(records.map(({ activationId }) => activationId));
      const missing = [...this.#accepted].filter(([activationId]) => !found.has(activationId));
      // A record that comes between two pages shifts them, so a listing with a repeat is made again.
      if (missing.length === 0 && found.size === records.length) return records;
      if (Date.now() < deadline) continue;
      ok(missing.length === 0, `These calls have no record: ${JSON.stringify(missing.slice(0, 5))}`);
      return records;
    }
  }

  async #records(): Promise<StoredRecord[]> {
    const records: StoredRecord[] = [];
    for (;;) {
      const query = `docs=true&since=${this.#since}&limit=${PAGE_RECORDS}&skip=${records.length}`;
      const reply = await fetch(`${this.#platform.status.url}/api/v1/namespaces/_/activations?${query}`, {
        headers: { authorization: this.#authorization },
        signal: AbortSignal.timeout(RECORDS_MS),
      });
      strictEqual(reply.status, 200);
      const page = (await reply.json()) as StoredRecord[];
      records.push(...page);
      if (page.length < PAGE_RECORDS) return records;
    }
  }
}

function checkRecord({ id, kind, status }: Accepted, record: StoredRecord): void {
  const { failure, response } = record;
  const facts = `Call ${id} (${kind}) was answered with ${status}, and has the record ${JSON.stringify(record)}`;
  if (response.success) {
    // Only an asynchronous call's result is kept. The others' were checked as they came.
    if (status === 202) deepStrictEqual(response.result, { id }, facts);
    return;
  }
  ok(BY_A_KILL.includes(failure?.code ?? ""), facts);
  // A web app's response ends a moment before its call does, and a kill may fall in between.
  ok(status !== 200 || kind === "web", facts);
}
