/** Web apps: a `fetch` function, or anything that leads to a `node:http` server. */
import { createServer, type IncomingMessage, type RequestListener, Server, request as sendRequest } from "node:http";
import type { Socket } from "node:net";
import { type Duplex, duplexPair } from "node:stream";
import { type Caller, failed } from "./call.ts";
import { type Fetch, fetchServer } from "./fetch-server.ts";
import { type HttpRequest, type HttpResponse, headOf, toRequest } from "./http-message.ts";
import { pourBody } from "./streams.ts";

const MAX_HEADER_BYTES = 256 * 1024;

type Respond = (request: HttpRequest) => Promise<HttpResponse>;

interface App {
  fetch?: Fetch;
  /** Express and Connect. */
  handle?: unknown;
  use?: unknown;
  /** Koa. */
  callback?(): RequestListener;
  /** Fastify. */
  ready?(): PromiseLike<unknown>;
  server?: unknown;
}

const has = (app: App, ...names: (keyof App)[]): boolean => names.every((name) => typeof app[name] === "function");
const isFastify = (app: App): boolean => has(app, "ready") && app.server instanceof Server;

export function isWebApp(value: unknown): boolean {
  const app: App = Object(value);
  const isFramework = has(app, "handle", "use") || has(app, "callback", "use") || isFastify(app);
  return app instanceof Server || has(app, "fetch") || isFramework;
}

/** The server that answers the app's requests. */
export async function serverOf(value: unknown, name: string): Promise<Server> {
  const server = await findServer(value as App, name);
  // Node caches this header's text, which would carry the time of the snapshot. The controller adds its own.
  server.prependListener("request", (_request, response) => {
    response.sendDate = false;
  });
  return server;
}

async function findServer(app: App, name: string): Promise<Server> {
  if (app instanceof Server) return app;
  if (isFastify(app)) {
    await app.ready?.();
    return app.server as Server;
  }
  if (has(app, "handle", "use")) return createServer(app as RequestListener);
  if (has(app, "callback", "use")) return createServer(app.callback?.());
  if (app.fetch) return fetchServer(app.fetch.bind(app));
  const isListener = name !== "fetch" && (app as RequestListener).length >= 2;
  return isListener ? createServer(app as RequestListener) : fetchServer(app as Fetch);
}

/** For a call that is no HTTP request, such as a warm-up call or a trigger's. Its input is a function-URL event. */
export function httpCaller(server: Server): Caller {
  const respond = viaServer(server);
  return (event, call) => {
    const { settle } = call;
    respond(toRequest(event))
      .then((response) => pourBody(headOf(response), response.body, call))
      .then(settle, (thrown) => settle(failed("application error", thrown)));
  };
}

/** Speaks real HTTP to the server over a connection in memory, so the app gets Node's own request and response. */
function viaServer(server: Server): Respond {
  return ({ method, target, headers, body, sourceIp }) =>
    new Promise((resolve, reject) => {
      const [near, far] = duplexPair();
      near.once("close", () => far.destroy());
      far.once("close", () => near.push(null));
      server.emit("connection", asSocket(far, sourceIp));
      const options = { method, path: target, headers, maxHeaderSize: MAX_HEADER_BYTES, createConnection: () => near };
      sendRequest(options, (response) => {
        resolve({ statusCode: response.statusCode as number, headers: headerPairs(response), body: response });
      })
        .on("error", reject)
        .end(body);
    });
}

function* headerPairs({ rawHeaders }: IncomingMessage): Iterable<[string, string]> {
  for (let at = 0; at < rawHeaders.length; at += 2) {
    yield [(rawHeaders[at] as string).toLowerCase(), rawHeaders[at + 1] as string];
  }
}

function itself(this: Socket): Socket {
  return this;
}

function asSocket(stream: Duplex, remoteAddress: string): Duplex {
  const local = { address: "127.0.0.1", family: "IPv4", port: 80 };
  return Object.assign(stream, {
    remoteAddress,
    remoteFamily: remoteAddress.includes(":") ? "IPv6" : "IPv4",
    remotePort: 0,
    localAddress: local.address,
    localPort: local.port,
    address: () => local,
    setTimeout: itself,
    setNoDelay: itself,
    setKeepAlive: itself,
    ref: itself,
    unref: itself,
  });
}
