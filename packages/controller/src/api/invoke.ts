import { type ActivationRecord, checkedJson, FwError, inputForJson, LIMITS } from "@fireworks/core";
import type { FastifyInstance } from "fastify";
import { z } from "zod";
import { readBody } from "../http/body.ts";
import { activationHeaders, sendJsonText } from "../http/replies.ts";
import type { Services } from "../services.ts";
import { activationText } from "./activation-view.ts";
import { flag, nameOf, queryOf, whole } from "./request-fields.ts";

const OPENWHISK_WAIT_MS = 60_000;

const InvokeQuery = z.object({
  blocking: flag,
  result: flag,
  timeout: whole.min(1).max(OPENWHISK_WAIT_MS).default(OPENWHISK_WAIT_MS),
  /** Blocks until the call ends, where `blocking` gives up after `timeout`. */
  wait: flag,
});

export function addInvokeRoute(api: FastifyInstance, { catalog, activator }: Services): void {
  api.post("/actions/:name", async (request, reply) => {
    const { blocking, result, timeout, wait } = queryOf(request, InvokeQuery);
    const json = checkedJson(await readBody(request.raw, LIMITS.payloadBytes));
    const action = catalog.get(nameOf(request));
    const input = inputForJson(action.release.report.style, action.release.version.parameters, json, request.ip);

    const activation = blocking || wait ? activator.call(action, input) : activator.enqueue(action, input);
    await activation.accepted;
    reply.header("x-openwhisk-activation-id", activation.id);
    const record = wait ? await activation.record : blocking && (await ifDoneWithin(activation.record, timeout));
    if (!record)
      return reply.code(202).header("x-fw-activation-id", activation.id).send({ activationId: activation.id });

    reply.headers(activationHeaders(record));
    return sendJsonText(reply, statusOf(record), result ? record.result : activationText(record));
  });
}

async function ifDoneWithin<Result>(work: Promise<Result>, ms: number): Promise<Result | undefined> {
  const expiry = Promise.withResolvers<undefined>();
  using _ = setTimeout(() => expiry.resolve(undefined), ms);
  return await Promise.race([work, expiry.promise]);
}

/** A call that the platform refused or lost is an error of the API. One that the function failed is a 502 with its record. */
function statusOf({ status, failure }: ActivationRecord): number {
  const error = failure && FwError.fromFailure(failure);
  // OpenWhisk's clients know a timeout only as a 502.
  if (error && error.status !== 502 && error.status !== 504) throw error;
  return status === "success" ? 200 : 502;
}
