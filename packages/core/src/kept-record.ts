/** A controller needs a call's whole result in order to answer. What is stored of HTTP traffic is less. */
import type { ActivationRecord } from "./activation.ts";
import { ERRORS } from "./errors.ts";
import { describedResponse } from "./response-rules.ts";

const BAD_GATEWAY = 502;

/** The record as it is stored and counted: with its HTTP status, failed if that is a 5xx, and without the response. */
export async function keptRecord(record: ActivationRecord): Promise<ActivationRecord> {
  const { http, omitsResult, status } = record;
  if (!http && !omitsResult && !record.thrown) return record;
  const kept = { ...record, thrown: undefined };
  if (http) kept.http = { ...http, status: http.status ?? (await httpStatusOf(record)) };
  if (status !== "success") return kept;

  const httpStatus = kept.http?.status ?? 0;
  if (httpStatus >= 500) {
    const error = JSON.stringify(`The response had the status ${httpStatus}.`);
    kept.status = "application error";
    kept.result = omitsResult ? `{"error":${error}}` : `{"error":${error},"response":${record.result}}`;
  } else if (omitsResult) {
    kept.result = "{}";
  }
  return kept;
}

/** The status with which a controller answers for a function's result. */
async function httpStatusOf({
  status,
  failure,
  result,
  responseRules = "openwhisk",
}: ActivationRecord): Promise<number> {
  if (failure) return ERRORS[failure.code].status;
  if (status !== "success") return BAD_GATEWAY;
  try {
    return (await describedResponse(result, responseRules))?.statusCode ?? 200;
  } catch {
    // The controller tells the caller what is wrong with it.
    return BAD_GATEWAY;
  }
}
