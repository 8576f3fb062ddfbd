/** A call's record, as Lambda's Invoke API tells of it. */
import { type ActivationRecord, among, type ErrorCode, FwError, KIB, membersOf, stringIn } from "@fireworks/core";
import type { FastifyReply } from "fastify";
import { activationHeaders, sendJsonText } from "../http/replies.ts";

const TAIL_BYTES = 4 * KIB;
const ERROR_TYPES: Partial<Record<ErrorCode, string>> = {
  FUNCTION_TIMED_OUT: "Sandbox.Timedout",
  FUNCTION_EXITED: "Runtime.ExitError",
  OUT_OF_MEMORY: "Runtime.OutOfMemory",
  RESULT_TOO_LARGE: "Function.ResponseSizeTooLarge",
};

export async function sendRecord(
  reply: FastifyReply,
  record: ActivationRecord,
  wantsTail: boolean,
): Promise<FastifyReply> {
  const { status, failure, version, result } = record;
  reply.headers(activationHeaders(record));
  if (failure && status === "whisk internal error") throw FwError.fromFailure(failure);
  reply.header("x-amz-executed-version", version);
  if (wantsTail) reply.header("x-amz-log-result", logTail(record));
  if (status === "success") return sendJsonText(reply, 200, result);
  // The function's failure is no failure of the request.
  return reply.header("x-amz-function-error", "Unhandled").send(await errorOf(record));
}

async function errorOf({ activationId, kind, result, failure, thrown }: ActivationRecord): Promise<object> {
  const error = (await membersOf(result, among("error"))).get("error");
  const errorMessage = stringIn(error) ?? error;
  if (failure) return { errorType: ERROR_TYPES[failure.code] ?? "Runtime.Unknown", errorMessage };
  const { type: errorType = "Error", stack = [] } = thrown ?? {};
  if (!kind.startsWith("python")) return { errorType, errorMessage, trace: stack };
  return { errorMessage, errorType, requestId: activationId, stackTrace: stack };
}

function logTail({ activationId: id, version, logs, timing, memoryMb }: ActivationRecord): string {
  const lines = [
    `START RequestId: ${id} Version: ${version}`,
    // No more lines than bytes can be in the tail.
    ...logs.slice(-TAIL_BYTES).map((line) => line.replace(/^\S+ \w+: /, "")),
    `END RequestId: ${id}`,
    `REPORT RequestId: ${id}\tDuration: ${timing.run.toFixed(2)} ms\tMemory Size: ${memoryMb} MB`,
  ];
  return Buffer.from(`${lines.join("\n")}\n`)
    .subarray(-TAIL_BYTES)
    .toString("base64");
}
