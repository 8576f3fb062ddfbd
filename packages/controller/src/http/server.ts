import { randomUUID } from "node:crypto";
import { FwError } from "@fireworks/core";
import Fastify, { type FastifyBaseLogger, type FastifyInstance, LogController } from "fastify";
import { discardBody } from "./body.ts";
import { sendError } from "./replies.ts";

export const METHODS = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"];

/** For a request to arrive whole. The wait for its reply has deadlines of its own. */
const RECEIVE_MS = 300_000;
const LAST_REPLIES_MS = 2000;
const LONGEST_PATH_SEGMENT = 2048;

export function createServer(log: FastifyBaseLogger, isDraining: () => boolean): FastifyInstance {
  const server = Fastify({
    loggerInstance: log,
    logController: new LogController({ disableRequestLogging: true }),
    childLoggerFactory: (logger) => logger,
    genReqId: () => randomUUID(),
    requestTimeout: RECEIVE_MS,
    return503OnClosing: false,
    routerOptions: { maxParamLength: LONGEST_PATH_SEGMENT, ignoreTrailingSlash: true },
    frameworkErrors: (error, _request, reply) => sendError(reply, new FwError("BAD_REQUEST", error.message)),
  });
  // Routes read their own bodies: after checking the key, byte for byte, and whatever the content type says.
  for (const method of METHODS) server.addHttpMethod(method, { hasBody: false, overrideExisting: true });

  server.addHook("onRequest", (_request, _reply, next) => {
    next(isDraining() ? new FwError("UNAVAILABLE", "The platform is stopping.") : undefined);
  });
  server.setErrorHandler(async (error, request, reply) => {
    if (!reply.raw.shouldKeepAlive) await discardBody(request.raw);
    return sendError(reply, error);
  });
  server.setNotFoundHandler((request) => {
    throw new FwError("NOT_FOUND", `There is no ${request.method} ${request.url.split("?", 1)[0]}.`, {
      remedy: "Functions are at /fn/NAME, and the API is under /api/v1.",
    });
  });
  server.get("/healthz", () => ({ status: "ok" }));
  return server;
}

/** Lets the last replies leave, but waits for no slow client. */
export async function closeServer(server: FastifyInstance): Promise<void> {
  using _ = setTimeout(() => server.server.closeAllConnections(), LAST_REPLIES_MS);
  using __ = setInterval(() => server.server.closeIdleConnections(), 20);
  await server.close();
}
