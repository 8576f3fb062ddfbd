import { randomUUID } from "node:crypto";
import { METHODS as ALL_METHODS, type Server } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { FwError, LIMITS, stringifyOutline } from "@fireworks/core";
import Fastify, { type FastifyBaseLogger, type FastifyInstance, type FastifyRequest, LogController } from "fastify";
import { discardBody, hasBody } from "./body.ts";
import type { HeldBytes } from "./held-bytes.ts";
import { sendError } from "./replies.ts";
import { askForBody, awaitsContinue } from "./upgrades.ts";

declare module "fastify" {
  interface FastifyRequest {
    /** Counts these bytes against the namespace until the reply has gone. */
    hold(namespace: string, bytes: number): void;
  }
}

export const METHODS = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"];
/** A web app may have routes for any, as for WebDAV. */
export const FUNCTION_METHODS = ALL_METHODS.filter((method) => method !== "CONNECT");
export const FUNCTIONS_ROUTE = "/fn/*";
const REWRITTEN_URL = "/fn/_";
const UNDER_FN = /^\/fn\/[^/?]/;

/** For a request to arrive whole. The wait for its reply has deadlines of its own. */
const RECEIVE_MS = 300_000;
const HEADERS_MS = 60_000;
const KEEP_ALIVE_MS = 72_000;
const LAST_REPLIES_MS = 2000;
const LONGEST_PATH_SEGMENT = 2048;

export interface ServerOptions {
  log: FastifyBaseLogger;
  held: HeldBytes;
  /** Those whose X-Forwarded-* headers are believed. */
  trustedProxies: string[];
  isDraining(): boolean;
  requireRoom(): void;
  /** Whether every path under this Host belongs to a function. */
  isFunctionsHost(host: string | undefined): boolean;
  onError(reason: string): void;
}

export function createServer(options: ServerOptions): FastifyInstance {
  const { log, held, trustedProxies, isDraining, requireRoom, isFunctionsHost, onError } = options;
  const server = Fastify({
    loggerInstance: log,
    logController: new LogController({ disableRequestLogging: true }),
    childLoggerFactory: (logger) => logger,
    genReqId: () => randomUUID(),
    trustProxy: trustedProxies.length > 0 && trustedProxies,
    // The route for functions reads the original URL. The router is not shown a function's own path, so it refuses none.
    rewriteUrl: ({ headers, url = "/" }) => (isFunctionsHost(headers.host) || UNDER_FN.test(url) ? REWRITTEN_URL : url),
    return503OnClosing: false,
    routerOptions: { maxParamLength: LONGEST_PATH_SEGMENT, ignoreTrailingSlash: true },
    frameworkErrors: (error, _request, reply) => sendError(reply, new FwError("BAD_REQUEST", error.message)),
  });
  // Routes read their own bodies: after checking the key, byte for byte, and whatever the content type says.
  for (const method of FUNCTION_METHODS) server.addHttpMethod(method, { hasBody: false, overrideExisting: true });

  server.addHook("onRoute", ({ method, url, config }) => {
    if (!config?.scope) throw new Error(`The route ${method} ${url} names no scope.`);
  });
  server.setReplySerializer(stringifyOutline);
  server.decorateRequest("hold");
  server.addHook("onRequest", (request, { raw }, next) => {
    const releases: (() => void)[] = [];
    request.hold = (namespace, bytes) => {
      if (raw.closed) return;
      releases.push(held.hold(namespace, bytes));
      // One listener releases them all, since a streamed response may hold bytes many times.
      if (releases.length > 1) return;
      raw.once("close", () => {
        for (const release of releases) release();
      });
    };
    // A function's route does this itself, since a web app may not want the body, and has limits of its own.
    if (request.url !== REWRITTEN_URL) {
      limitReceiving(request);
      askForBody(raw);
      // Reading and deleting go on when the disk is full.
      if (request.method === "PUT" || request.method === "POST") requireRoom();
    }
    next(isDraining() ? new FwError("UNAVAILABLE", "The platform is stopping.") : undefined);
  });
  server.setErrorHandler(async (error, request, reply) => {
    onError(FwError.from(error).code);
    limitReceiving(request);
    if (!reply.raw.shouldKeepAlive && !awaitsContinue(request.raw)) await discardBody(request.raw);
    return sendError(reply, error);
  });
  server.setNotFoundHandler((request) => {
    throw new FwError("NOT_FOUND", `There is no ${request.method} ${request.url.split("?", 1)[0]}.`, {
      remedy: "Functions are at /fn/NAME, and the API is under /api/v1.",
    });
  });
  return server;
}

/** Node's own limit is one for all requests, and a web app's upload may take hours. */
export function limitReceiving({ raw }: FastifyRequest): void {
  if (raw.complete || !hasBody(raw)) return;
  const deadline = setTimeout(() => raw.complete || raw.socket?.destroy(), RECEIVE_MS).unref();
  raw.once("close", () => clearTimeout(deadline));
}

export function tuneServer<Listener extends Server>(listener: Listener): Listener {
  listener.requestTimeout = 0;
  listener.headersTimeout = HEADERS_MS;
  listener.keepAliveTimeout = KEEP_ALIVE_MS;
  listener.maxConnections = LIMITS.connections;
  return listener;
}

/** Lets the last replies leave, but waits for no slow client. */
export async function closeWithGrace(listener: Server): Promise<void> {
  using _deadline = setTimeout(() => listener.closeAllConnections(), LAST_REPLIES_MS);
  using _idleCheck = setInterval(() => listener.closeIdleConnections(), 20);
  const closed = new Promise((resolve) => listener.close(resolve));
  // Node does not close the connections that were upgraded. Those end with their calls.
  await Promise.race([closed, sleep(2 * LAST_REPLIES_MS, undefined, { ref: false })]);
}
