import { readFile } from "node:fs/promises";
import { FwError } from "@fireworks/core";
import { Agent, type Dispatcher } from "undici";

const USUAL_MS = 10_000;

export interface Request {
  method?: Dispatcher.HttpMethod;
  path: string;
  query?: Record<string, string | number | boolean>;
  json?: object;
  content?: { type: string; bytes: Buffer };
  /** Whether the reply is bytes, and not JSON. */
  isBinary?: boolean;
  ms?: number;
}

export interface Reply<Body> {
  status: number;
  body: Body;
}

/** CouchDB's HTTP API. Every request has a deadline, and every fault names the server. */
export class Server {
  readonly origin: string;
  readonly #authorization: Record<string, string>;
  readonly #agent: Agent;

  private constructor({ origin, username, password }: URL, ca: Buffer | undefined) {
    const credentials = Buffer.from(decodeURIComponent(`${username}:${password}`)).toString("base64");
    this.origin = origin;
    this.#authorization = username ? { authorization: `Basic ${credentials}` } : {};
    this.#agent = new Agent({ connect: { ca } });
  }

  static async at(url: URL, caFile: string | undefined): Promise<Server> {
    try {
      return new Server(url, caFile === undefined ? undefined : await readFile(caFile));
    } catch (cause) {
      throw new FwError("BAD_SETTING", `FW_COUCHDB_CA cannot be read: ${(cause as Error).message}`, { cause });
    }
  }

  /** Throws unless the status is one of success, or is `expected`. */
  async ask<Body>(request: Request, expected?: number): Promise<Reply<Body>> {
    let reply: Reply<Body>;
    try {
      reply = await this.#exchange(request);
    } catch (error) {
      // CouchDB sends its status before a long reply, so one that breaks off is known only by its not being JSON.
      throw this.fault(error instanceof SyntaxError ? "its reply cannot be read." : (error as Error).message);
    }
    if (reply.status < 300 || reply.status === expected) return reply;
    const { reason, error } = reply.body as { reason?: string; error?: string };
    if (reply.status === 507 || /enospc/i.test(`${error} ${reason}`)) {
      throw new FwError("DISK_FULL", `The disk of CouchDB (${this.origin}) is full.`, { remedy: "Free some of it." });
    }
    throw this.fault(reason ?? error ?? `it answered ${reply.status}.`);
  }

  fault(detail: string): FwError {
    return new FwError("SERVICE_UNREACHABLE", `CouchDB (${this.origin}) cannot be used: ${detail}`);
  }

  async #exchange<Body>(request: Request): Promise<Reply<Body>> {
    const { method = "GET", path, query, json, content, isBinary, ms = USUAL_MS } = request;
    const { statusCode: status, body } = await this.#agent.request({
      origin: this.origin,
      method,
      path,
      query,
      headers: {
        ...this.#authorization,
        accept: "application/json",
        "content-type": content?.type ?? "application/json",
      },
      body: content?.bytes ?? (json && JSON.stringify(json)),
      signal: AbortSignal.timeout(ms),
    });
    const value = isBinary && status === 200 ? Buffer.from(await body.arrayBuffer()) : await body.json();
    return { status, body: value as Body };
  }
}
