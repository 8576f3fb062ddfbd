import { type ActivationRecord, FwError } from "@fireworks/core";
import type { FastifyReply } from "fastify";
import { activationHeaders, sendJsonText } from "../http/replies.ts";

/** Errors with these statuses are about the request or the load, and hold nothing of the function's. */
const SHOWN_TO_ALL = new Set([413, 429]);

/**
 * Answers for a call that failed. What a function throws, and what it printed as it failed to load, may hold anything,
 * so a caller without its key is given only an id to quote.
 */
export function sendFailure(reply: FastifyReply, record: ActivationRecord, isOwner: boolean): FastifyReply {
  const { failure, result, isErrorReturned } = record;
  reply.headers(activationHeaders(record));
  if (failure) throw shownTo(isOwner, FwError.fromFailure(failure), record.activationId);
  if (isOwner || isErrorReturned) return sendJsonText(reply, 502, result);
  throw shownTo(false, new FwError("FUNCTION_FAILED", ""), record.activationId);
}

export function shownTo(isOwner: boolean, error: FwError, activationId: string): FwError {
  if (isOwner || SHOWN_TO_ALL.has(error.status)) return error;
  return new FwError(error.code, `The call ${activationId} failed.`, {
    remedy: "Quote that id to the function's owner, who can see the cause.",
  });
}
