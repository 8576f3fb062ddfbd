import { createServer, type IncomingHttpHeaders, type IncomingMessage, request, type ServerResponse } from "node:http";
import { request as secureRequest } from "node:https";
import { isIP, type Socket } from "node:net";
import { pipeline } from "node:stream";
import {
  ACCESS_KEY_STAND_IN,
  API_KEY_STAND_IN,
  type ApiAddress,
  type Caller,
  GUEST_NETWORK,
  LAMBDA_INVOKE_PATH,
} from "@fireworks/core";
import type { Callers } from "./callers.ts";
import type { NetNamespace } from "./net-namespace.ts";
import { MAX_CONNECTIONS_PER_CLONE } from "./relay.ts";
import { HTTP_PORT } from "./rules.ts";

const STAND_IN_HEADERS = [`Basic ${btoa(API_KEY_STAND_IN)}`, `Bearer ${API_KEY_STAND_IN}`];

/** A guest's way to the API. It marks each request with the call that made it, which no client can then leave out. */
export class ApiProxy implements Disposable {
  readonly #server = createServer((incoming, response) => this.#forward(incoming, response));
  readonly #connections = new Map<string, Set<Socket>>();
  readonly #api: () => ApiAddress;
  readonly #callersAt: (slotAddress: string) => Callers | undefined;

  constructor(hub: NetNamespace, api: () => ApiAddress, callersAt: (slotAddress: string) => Callers | undefined) {
    this.#api = api;
    this.#callersAt = callersAt;
    this.#server.keepAliveTimeout = 0;
    // Running out of descriptors fails one accept, and must not end the platform.
    this.#server.on("error", () => {});
    this.#server.on("connection", (socket) => this.#admit(socket));
    this.#server.listen({ fd: hub.listenTcp(GUEST_NETWORK.servicesAddress, HTTP_PORT) });
  }

  disconnect(slotAddress: string): void {
    for (const socket of this.#connections.get(slotAddress) ?? []) socket.resetAndDestroy();
    this.#connections.delete(slotAddress);
  }

  [Symbol.dispose](): void {
    this.#server.close().closeAllConnections();
  }

  #admit(socket: Socket): void {
    const slotAddress = socket.remoteAddress ?? "";
    const open = this.#connections.get(slotAddress) ?? new Set();
    open.add(socket);
    this.#connections.set(slotAddress, open);
    socket.once("close", () => open.delete(socket));
    if (open.size > MAX_CONNECTIONS_PER_CLONE) socket.resetAndDestroy();
  }

  #forward(incoming: IncomingMessage, response: ServerResponse): void {
    const caller = this.#callersAt(incoming.socket.remoteAddress ?? "")?.find(incoming.headers);
    const { connection: _, expect: __, ...headers } = incoming.headers;
    // A controller may trust these from this host, where the operator's own proxy runs too.
    for (const name of Object.keys(headers)) {
      if (name.startsWith("x-forwarded-")) delete headers[name];
    }
    if (caller) markWithCaller(headers, caller, incoming.url ?? "");
    try {
      const { host, port, tls } = this.#api();
      const options = {
        host,
        port,
        // The certificate is for the controller's name, not for the one that the guest used.
        servername: isIP(host) ? "" : host,
        method: incoming.method,
        path: incoming.url,
        headers,
      };
      const outgoing = (tls ? secureRequest : request)(options, (reply) => {
        const { connection: _, "keep-alive": __, ...kept } = reply.headers;
        // A failure destroys both streams, which is how the guest learns of it.
        pipeline(reply, response.writeHead(reply.statusCode ?? 502, kept), () => {});
      });
      outgoing.on("error", () => response.destroy());
      response.once("close", () => {
        if (!response.writableFinished) outgoing.destroy();
      });
      incoming.pipe(outgoing);
    } catch {
      // Node's server accepts some paths and headers that its client refuses.
      response.writeHead(400).end();
    }
  }
}

function markWithCaller(headers: IncomingHttpHeaders, caller: Caller, url: string): void {
  headers["x-request-id"] = caller.transactionId;
  // A function that does its own tracing has named a span of its own, which stays.
  if (!headers.traceparent) {
    headers.traceparent = caller.traceparent;
    if (caller.tracestate) headers.tracestate = caller.tracestate;
  }
  // The function holds only a stand-in for the key, and the real one is put in its place here.
  if (caller.apiKey && STAND_IN_HEADERS.includes(headers.authorization ?? "")) {
    headers.authorization = `Bearer ${caller.apiKey}`;
  }
  const isSignedWithStandIn = headers.authorization?.includes(`Credential=${ACCESS_KEY_STAND_IN}/`);
  if (caller.invokeKey && isSignedWithStandIn && LAMBDA_INVOKE_PATH.test(url)) {
    headers.authorization = `Bearer ${caller.invokeKey}`;
  }
}
