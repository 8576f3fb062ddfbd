/** The API as the page uses it. The types have only the fields that it reads. */
export interface Access {
  namespace: string;
  scope: "invoke" | "read" | "deploy" | "owner";
  function?: string;
}

export interface Invoker {
  id: string;
  state: "ready" | "silent" | "draining";
  vmm: string;
  accel: string;
  queued: number;
  snapshots: number;
  clones: Record<"busy" | "warm" | "spare", number>;
  memoryMb: Record<"used" | "budget" | "resident" | "unshared", number>;
}

export interface Status extends Pick<Invoker, "queued" | "clones" | "memoryMb"> {
  version: string;
  functions: number;
  controllers: string[];
  invokers: Invoker[];
}

export interface Action {
  path: string;
  version: string;
  url: string;
  origin: string;
  public: boolean;
  updated: number;
  exec: { kind: string; components?: string[] };
  report?: {
    style: string;
    snapshot: { stage: string; bytes: number; reason?: string };
    jit: { compiled: string[]; skipped: { name: string; reason: string }[] };
    warnings: string[];
  };
}

export interface Version {
  version: string;
  live: boolean;
  weight: number;
  created: number;
  deployedBy?: string;
}

export type Totals = Record<"calls" | "failures" | "meanMs" | "longestMs", number>;

export interface Statistics {
  versions: (Totals & { version: string })[];
  steps: (Totals & { from: number })[];
}

export interface Call {
  activationId: string;
  /** The function's name, with any package. */
  path: string;
  version: string;
  start: number;
  end?: number;
  statusCode: number;
  startKind?: string;
  attempts: number;
  timing: Record<string, number>;
  failure?: { code: string; message: string; remedy: string };
  http?: { method: string; path: string; status?: number };
  request?: string;
  traceId?: string;
  cause?: string;
  replayable: boolean;
  replayOf?: string;
  annotations: { key: string; value: unknown }[];
}

export interface WholeCall extends Call {
  logs: string[];
  /** JSON, as the function wrote it. */
  result: string;
}

export type Query = Record<string, string | number | boolean | undefined>;

export const OPERATOR_NAMESPACE = "guest";
export const LARGEST_PAGE = 200;
/** For a call, or a version that has to be made ready. */
export const LONG_MS = 3_600_000;
const READ_MS = 60_000;
const RESULT_KEY = ',"result":';

/** The platform has answered, with an error. */
export class Refusal extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export const messageOf = (error: unknown): string =>
  error instanceof Refusal ? error.message : "The platform does not answer.";

/** A path in the key's namespace. */
export const own = (...segments: string[]): string => `namespaces/_/${segments.map(encodeURIComponent).join("/")}`;

/** With its question mark, or empty. */
export function searchOf(query: Query): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== "");
  const search = new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
  return given.length > 0 ? `?${search}` : "";
}

export class Api {
  readonly #authorization: string;

  constructor(key: string) {
    // `fetch` throws on some characters in a header. With those replaced, the platform refuses the key as any wrong one.
    this.#authorization = `Bearer ${key.trim().replace(/[^!-~]/g, "?")}`;
  }

  /** It omits credentials, since otherwise a wrong key would bring up the browser's own sign-in dialog. */
  fetch(url: string, init: RequestInit = {}, ms = READ_MS): Promise<Response> {
    const headers = new Headers(init.headers);
    if (!headers.has("authorization")) headers.set("authorization", this.#authorization);
    return fetch(url, { ...init, headers, credentials: "omit", cache: "no-store", signal: AbortSignal.timeout(ms) });
  }

  async text(path: string, query: Query = {}, init: RequestInit = {}, ms?: number): Promise<string> {
    const reply = await this.fetch(`api/v1/${path}${searchOf(query)}`, init, ms);
    if (reply.ok) return reply.text();
    const { error, remedy } = await reply.json();
    throw new Refusal(reply.status, reply.status === 401 ? error : `${error} ${remedy}`);
  }

  async get<Reply>(path: string, query?: Query, ms?: number): Promise<Reply> {
    return JSON.parse(await this.text(path, query, {}, ms));
  }

  async post<Reply>(path: string, query?: Query): Promise<Reply> {
    return JSON.parse(await this.text(path, query, { method: "POST" }, LONG_MS));
  }

  /** The result is a record's last member. It is cut from the text, and never parsed, since it may be large. */
  async call(id: string): Promise<WholeCall> {
    const text = await this.text(own("activations", id));
    const at = text.indexOf(RESULT_KEY);
    return { ...JSON.parse(`${text.slice(0, at)}}}`), result: text.slice(at + RESULT_KEY.length, -"}}".length) };
  }
}
