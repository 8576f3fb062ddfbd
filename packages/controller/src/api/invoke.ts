import { type ActivationRecord, FwError, lineageOf } from "@fireworks/core";
import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { z } from "zod";
import { requireCall } from "../access.ts";
import { fromJson } from "../calls/call-starter.ts";
import { askedNameOf, refuseFinalParameters, resolveVersioned } from "../calls/targets.ts";
import { waitForRecord } from "../calls/wait-for-record.ts";
import { readJsonBody } from "../http/body.ts";
import { activationHeaders, sendJsonText } from "../http/replies.ts";
import { ANY_JSON, described } from "../http/route-description.ts";
import type { Services } from "../services.ts";
import { activationText } from "./activation-view.ts";
import { ACTION_PATHS, flag, nameOf, queryOf, whole } from "./request-fields.ts";

const InvokeQuery = z.object({
  blocking: flag,
  result: flag,
  timeout: whole.min(1).optional(),
  /** Blocks until the call ends, where `blocking` gives up after `timeout`. */
  wait: flag,
});

export function addInvokeRoute(api: FastifyInstance, { catalog, callStarter, blockingMs, limits }: Services): void {
  async function invoke(request: FastifyRequest, reply: FastifyReply): Promise<FastifyReply> {
    const { blocking, result, timeout = blockingMs, wait } = queryOf(request, InvokeQuery);
    if (timeout > blockingMs) throw new FwError("BAD_REQUEST", `timeout may be up to ${blockingMs} ms.`);
    const json = await readJsonBody(request, limits);
    const target = await resolveVersioned(catalog, request.caller, nameOf(request));
    requireCall(request.access, askedNameOf(target).name, target);
    await refuseFinalParameters(target, json);

    const context = {
      caller: request.caller,
      ...lineageOf(request.headers),
      isAsync: !blocking && !wait,
    };
    const activation = callStarter.start(target, fromJson(json, request.ip), context);
    await activation.accepted;
    reply.header("x-openwhisk-activation-id", activation.id);
    let record: ActivationRecord | undefined;
    if (wait) record = await activation.record;
    else if (blocking) record = await waitForRecord(activation, timeout);
    if (!record) {
      return reply.code(202).header("x-fw-activation-id", activation.id).send({ activationId: activation.id });
    }

    reply.headers(activationHeaders(record));
    return sendJsonText(reply, statusOf(record), result ? record.result : activationText(record, limits));
  }

  const options = described("invoke", "Invoke an action", {
    forOneFunction: "if named",
    query: InvokeQuery,
    body: ANY_JSON,
    isShared: true,
  });
  for (const path of ACTION_PATHS) api.post(path, options, invoke);
}

/** A call that the platform refused or lost is an error of the API. One that the function failed is a 502 with its record. */
function statusOf({ status, failure }: ActivationRecord): number {
  const error = failure && FwError.fromFailure(failure);
  // OpenWhisk's clients know a timeout only as a 502.
  if (error && error.status !== 502 && error.status !== 504) throw error;
  return status === "success" ? 200 : 502;
}
