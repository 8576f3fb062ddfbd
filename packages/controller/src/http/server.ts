import { randomUUID } from "node:crypto";
import type { Server } from "node:http";
import { FwError, LIMITS } from "@fireworks/core";
import Fastify, { type FastifyBaseLogger, type FastifyInstance, LogController } from "fastify";
import { discardBody } from "./body.ts";
import type { HeldBytes } from "./held-bytes.ts";
import { sendError } from "./replies.ts";

declare module "fastify" {
  interface FastifyRequest {
    /** Counts these bytes against the namespace until the reply has gone. */
    hold(namespace: string, bytes: number): void;
  }
}

export const METHODS = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"];

/** For a request to arrive whole. The wait for its reply has deadlines of its own. */
const RECEIVE_MS = 300_000;
const KEEP_ALIVE_MS = 72_000;
const LAST_REPLIES_MS = 2000;
const LONGEST_PATH_SEGMENT = 2048;

export interface ServerOptions {
  log: FastifyBaseLogger;
  held: HeldBytes;
  isDraining(): boolean;
  /** Whether every path under this Host belongs to a function. */
  isFunctionsHost(host: string | undefined): boolean;
  onError(reason: string): void;
}

export function createServer({ log, held, isDraining, isFunctionsHost, onError }: ServerOptions): FastifyInstance {
  const server = Fastify({
    loggerInstance: log,
    logController: new LogController({ disableRequestLogging: true }),
    childLoggerFactory: (logger) => logger,
    genReqId: () => randomUUID(),
    // Every path of a function's domain goes to the route for /fn/*, which reads the original URL.
    rewriteUrl: ({ headers, url = "/" }) => (isFunctionsHost(headers.host) ? "/fn/_" : url),
    return503OnClosing: false,
    routerOptions: { maxParamLength: LONGEST_PATH_SEGMENT, ignoreTrailingSlash: true },
    frameworkErrors: (error, _request, reply) => sendError(reply, new FwError("BAD_REQUEST", error.message)),
  });
  // Routes read their own bodies: after checking the key, byte for byte, and whatever the content type says.
  for (const method of METHODS) server.addHttpMethod(method, { hasBody: false, overrideExisting: true });

  tuneServer(server.server);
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
    next(isDraining() ? new FwError("UNAVAILABLE", "The platform is stopping.") : undefined);
  });
  server.setErrorHandler(async (error, request, reply) => {
    onError(FwError.from(error).code);
    if (!reply.raw.shouldKeepAlive) await discardBody(request.raw);
    return sendError(reply, error);
  });
  server.setNotFoundHandler((request) => {
    throw new FwError("NOT_FOUND", `There is no ${request.method} ${request.url.split("?", 1)[0]}.`, {
      remedy: "Functions are at /fn/NAME, and the API is under /api/v1.",
    });
  });
  return server;
}

export function tuneServer<Listener extends Server>(listener: Listener): Listener {
  listener.requestTimeout = RECEIVE_MS;
  listener.keepAliveTimeout = KEEP_ALIVE_MS;
  listener.maxConnections = LIMITS.connections;
  return listener;
}

/** Lets the last replies leave, but waits for no slow client. */
export async function closeWithGrace(listener: Server): Promise<void> {
  using _deadline = setTimeout(() => listener.closeAllConnections(), LAST_REPLIES_MS);
  using _idleCheck = setInterval(() => listener.closeIdleConnections(), 20);
  await new Promise((closed) => listener.close(closed));
}
