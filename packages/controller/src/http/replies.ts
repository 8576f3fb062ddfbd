import { type ActivationRecord, Failure, FwError } from "@fireworks/core";
import type { FastifyReply } from "fastify";
import { z } from "zod";

export const JSON_TYPE = "application/json; charset=utf-8";

export const ErrorBody = z.object({
  error: z.string(),
  code: z.string().optional(),
  reason: Failure.shape.code,
  remedy: z.string(),
});

export function sendJsonText(reply: FastifyReply, status: number, text: string): FastifyReply {
  return reply.code(status).type(JSON_TYPE).send(text);
}

/** Names what was thrown, and logs it if the platform is to blame. */
export function noteError(reply: FastifyReply, thrown: unknown): FwError {
  const error = FwError.from(thrown);
  if (error.blame === "platform" && error.status !== 503) {
    reply.log.error(
      { err: thrown, requestId: reply.request.id, activationId: reply.getHeader("x-fw-activation-id") },
      "a request failed",
    );
  }
  return error;
}

/** `code` is the request's id, as in OpenWhisk, whose clients take a 502 without one for the function's own failure. */
function errorBody(reply: FastifyReply, error: FwError): z.infer<typeof ErrorBody> {
  const code = error.status === 502 ? undefined : reply.request.id;
  return { error: error.message, code, reason: error.code, remedy: error.remedy };
}

export function sendError(reply: FastifyReply, thrown: unknown): FastifyReply {
  const error = noteError(reply, thrown);
  if (error.status === 429 || error.status === 503) reply.header("retry-after", "1");
  if (error.status === 401) {
    const scheme = reply.request.url.startsWith("/api/") ? "Basic" : "Bearer";
    reply.header("www-authenticate", `${scheme} realm="fireworks"`);
  }
  return sendJsonText(reply, error.status, JSON.stringify(errorBody(reply, error)));
}

export type CallStart = Pick<ActivationRecord, "activationId" | "startKind" | "timing">;

export function activationHeaders({ activationId, startKind, timing }: CallStart): Record<string, string> {
  const phases = Object.entries(timing).map(([phase, ms]) => `${phase};dur=${Math.round(ms * 100) / 100}`);
  return {
    "x-fw-activation-id": activationId,
    ...(startKind && { "x-fw-start": startKind }),
    "server-timing": phases.join(", "),
  };
}
