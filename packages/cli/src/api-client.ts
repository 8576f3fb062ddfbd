import type { IncomingHttpHeaders, IncomingMessage } from "node:http";
import { text as readText } from "node:stream/consumers";
import type { ActionView, DeployEvent } from "@fireworks/controller";
import { Failure, FwError, type Progress } from "@fireworks/core";

export interface Endpoint {
  url: string;
  key: string;
}

export interface ApiRequest {
  method?: "GET" | "PUT" | "POST" | "DELETE";
  /** Segments below /api/v1. Each is encoded here. */
  path: string[];
  query?: Record<string, string | number | boolean | undefined>;
  body?: string | Buffer;
  /** How long the server may stay silent. */
  patienceMs?: number;
  signal?: AbortSignal;
}

export interface ApiReply {
  status: number;
  headers: IncomingHttpHeaders;
  text: string;
}

const USUAL_PATIENCE_MS = 60_000;
/** Longer than the controller's own deadlines for a build or a call, whose errors say more. */
export const LONG_PATIENCE_MS = 2 * 3_600_000;
const NDJSON = "application/x-ndjson";

/** A path in the namespace that the key belongs to. */
export const ownPath = (...segments: string[]): string[] => ["namespaces", "_", ...segments];

export function unlessMissing<Value>(request: Promise<Value>): Promise<Value | undefined> {
  return request.catch((error) => (FwError.from(error).code === "NOT_FOUND" ? undefined : Promise.reject(error)));
}

const PAGE = 200;

export async function listActions(api: ApiClient): Promise<ActionView[]> {
  const actions: ActionView[] = [];
  // A page that is not full leaves the count short of `skip`, and is the last.
  for (let skip = 0; actions.length === skip; skip += PAGE) {
    actions.push(...(await api.json<ActionView[]>({ path: ownPath("actions"), query: { limit: PAGE, skip } })));
  }
  return actions;
}

/** Uses node:http, since fetch gives up on a reply after five minutes and takes longer to load. */
export class ApiClient implements Endpoint {
  readonly url: string;
  readonly key: string;
  /** The URL to show to users, where it is not the one that this client uses. */
  publicUrl: string | undefined;

  constructor({ url, key }: Endpoint) {
    this.url = url.replace(/\/+$/, "");
    this.key = key;
  }

  /** The platform knows the path of a function's URL, but not by which name this client's user reaches it. */
  urlOf(action: { url: string }): string {
    return (this.publicUrl ?? this.url) + new URL(action.url).pathname;
  }

  /** It always needs a key, which also names the namespace. */
  urlOfVersion({ path, version }: Pick<ActionView, "path" | "version">): string {
    return `${this.publicUrl ?? this.url}/fn/${encodeURIComponent(path)}@${version}`;
  }

  /** Throws the API's errors. A function's own failure, which is a 502 with an activation id, is a reply. */
  async send(request: ApiRequest): Promise<ApiReply> {
    return this.#read(await this.#open(request, "application/json"));
  }

  async json<Value>(request: ApiRequest): Promise<Value> {
    return JSON.parse((await this.send(request)).text);
  }

  /** For a deploy or a rollback. Resolves when the version is live. */
  async change(request: ApiRequest, onProgress: Progress): Promise<ActionView> {
    const response = await this.#open({ patienceMs: LONG_PATIENCE_MS, ...request }, NDJSON);
    if (response.headers["content-type"] !== NDJSON) return JSON.parse((await this.#read(response)).text);
    for await (const line of this.#lines(response)) {
      const event: DeployEvent = JSON.parse(line);
      if (event.type === "done") return event.action;
      if (event.type === "failed") throw FwError.fromFailure(event.failure);
      onProgress(event);
    }
    throw this.#unreachable(new Error("the reply ended early"));
  }

  async #open(
    { method = "GET", path, query = {}, body = "", patienceMs = USUAL_PATIENCE_MS, signal }: ApiRequest,
    accept: string,
  ): Promise<IncomingMessage> {
    const base = new URL(this.url);
    const given = Object.entries(query).filter(([, value]) => value !== undefined);
    const search = new URLSearchParams(given.map(([name, value]): [string, string] => [name, String(value)]));
    const { request } = await (base.protocol === "https:" ? import("node:https") : import("node:http"));
    const options = {
      method,
      // Not resolved as a URL, in which a name such as ".." would move the request elsewhere.
      path: `${base.pathname.replace(/\/$/, "")}/api/v1/${path.map(encodeURIComponent).join("/")}?${search}`,
      auth: this.key,
      headers: { accept, "content-type": typeof body === "string" ? "application/json" : "application/octet-stream" },
      timeout: patienceMs,
      signal,
    };
    return new Promise<IncomingMessage>((resolve, reject) => {
      const outgoing = request(base, options, resolve);
      outgoing.on("timeout", () => outgoing.destroy(new Error(`it was silent for ${patienceMs / 1000} s`)));
      outgoing.on("error", (error) => reject(this.#unreachable(error)));
      outgoing.end(body);
    });
  }

  async #read(response: IncomingMessage): Promise<ApiReply> {
    const { statusCode: status = 0, headers } = response;
    const text = await readText(response).catch((error) => Promise.reject(this.#unreachable(error)));
    if (status === 204) return { status, headers, text };
    if (headers["content-type"]?.startsWith("application/json")) {
      if (status < 300 || (status === 502 && headers["x-fw-activation-id"])) return { status, headers, text };
      const { reason, error, remedy } = JSON.parse(text) ?? {};
      const failure = Failure.safeParse({ code: reason, message: error, remedy });
      if (failure.success) throw FwError.fromFailure(failure.data);
    }
    throw this.#unreachable(new Error(`it answered ${status}, and not as Fireworks does`));
  }

  async *#lines(response: IncomingMessage): AsyncGenerator<string> {
    let unfinished = "";
    try {
      for await (const chunk of response.setEncoding("utf8")) {
        const lines = (unfinished + chunk).split("\n");
        unfinished = lines.pop() ?? "";
        yield* lines;
      }
    } catch (error) {
      throw this.#unreachable(error as Error);
    }
  }

  #unreachable(cause: NodeJS.ErrnoException): FwError {
    return new FwError("UNAVAILABLE", `No reply from the platform at ${this.url}: ${cause.message || cause.code}.`, {
      remedy: "`fw status` shows whether it runs. For a remote one, check FW_URL.",
      cause,
    });
  }
}
