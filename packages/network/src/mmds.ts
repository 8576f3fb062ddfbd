import { randomBytes } from "node:crypto";
import { createServer, type IncomingMessage, type Server } from "node:http";

/** The guest's init reads this key of the store. */
export const MMDS_DOCUMENT_KEY = "fireworks";

const TOKEN_PATH = "/latest/api/token";
const MAX_TTL_SECONDS = 21_600;
const MAX_TOKENS = 64;
const MAX_CONNECTIONS = 30;
const MAX_REQUEST_BYTES = 2500;

type Reply = [status: number, body: string];

/** Version 2 of Firecracker's metadata protocol, for a VMM that has none. */
export function createMmdsServer(store: object): Server {
  const expiries = new Map<string, number>();

  function issueToken({ headers }: IncomingMessage): Reply {
    const seconds = Number(headers["x-metadata-token-ttl-seconds"]);
    if (headers["x-forwarded-for"] !== undefined) return [400, "A forwarded request gets no token."];
    if (!Number.isInteger(seconds) || seconds < 1 || seconds > MAX_TTL_SECONDS) {
      return [400, `X-metadata-token-ttl-seconds must be 1 to ${MAX_TTL_SECONDS}.`];
    }
    if (expiries.size >= MAX_TOKENS) expiries.delete(expiries.keys().next().value as string);
    const token = randomBytes(24).toString("base64url");
    expiries.set(token, performance.now() + seconds * 1000);
    return [200, token];
  }

  function read({ headers, url = "" }: IncomingMessage): Reply {
    if ((expiries.get(String(headers["x-metadata-token"])) ?? 0) <= performance.now()) {
      return [401, "X-metadata-token is missing or not valid."];
    }
    let value: unknown = store;
    for (const key of url.split("/").filter(Boolean)) {
      if (typeof value !== "object" || value === null || !Object.hasOwn(value, key)) return [404, "No such key."];
      value = (value as Record<string, unknown>)[key];
    }
    if (headers.accept === "application/json") return [200, JSON.stringify(value)];
    return [200, typeof value === "string" ? value : Object.keys(value as object).join("\n")];
  }

  function route(request: IncomingMessage): Reply {
    if (request.method === "GET") return read(request);
    if (request.method !== "PUT") return [405, "Only GET and PUT are served."];
    return request.url === TOKEN_PATH ? issueToken(request) : [404, "No such key."];
  }

  const options = { requireHostHeader: false, maxHeaderSize: MAX_REQUEST_BYTES, keepAliveTimeout: 60_000 };
  const server = createServer(options, (request, response) => {
    const [status, body] = route(request);
    response.sendDate = false;
    response.writeHead(status, { "Content-Length": Buffer.byteLength(body) }).end(body);
  });
  server.maxConnections = MAX_CONNECTIONS;
  return server;
}
