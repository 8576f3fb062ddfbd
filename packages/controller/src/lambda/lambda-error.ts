import type { FwError } from "@fireworks/core";
import type { FastifyReply } from "fastify";
import { noteError } from "../http/replies.ts";

const BY_STATUS: Record<number, string> = {
  400: "InvalidRequestContentException",
  403: "AccessDeniedException",
  404: "ResourceNotFoundException",
  413: "RequestTooLargeException",
  429: "TooManyRequestsException",
};

/** An error of the Invoke API, by the name that AWS's SDKs know it under. */
export class LambdaError extends Error {
  readonly status: number;

  constructor(status: number, name: string, message: string) {
    super(message);
    this.status = status;
    this.name = name;
  }
}

export function sendLambdaError(reply: FastifyReply, thrown: unknown): FastifyReply {
  const { status, name, message } = thrown instanceof LambdaError ? thrown : translated(noteError(reply, thrown));
  const body = { Type: status < 500 ? "User" : "Service", message };
  return reply.code(status).header("x-amzn-errortype", name).send(body);
}

function translated({ status, message }: FwError): LambdaError {
  const name = BY_STATUS[status];
  return name ? new LambdaError(status, name, message) : new LambdaError(500, "ServiceException", message);
}
