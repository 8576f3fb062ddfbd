import { type ActivationRecord, callersJson, FwError, lineageOf } from "@fireworks/core";
import { keptInputOf } from "@fireworks/store";
import type { FastifyInstance } from "fastify";
import { z } from "zod";
import { requireTrusted } from "../access.ts";
import { type CallContext, fromJson } from "../calls/call-starter.ts";
import { activationIdFor } from "../calls/own-records.ts";
import { askedNameOf, refuseFinalParameters, resolveTarget } from "../calls/targets.ts";
import { sendJsonText } from "../http/replies.ts";
import { described } from "../http/route-description.ts";
import type { Services } from "../services.ts";
import { activationText } from "./activation-view.ts";
import { recordOf } from "./activations.ts";
import { flag, queryOf } from "./request-fields.ts";

const ReplayQuery = z.object({ wait: flag });

/** A replay's id follows from the failed call's, so that asking twice, even at once, repeats no work that succeeded. */
const replayIdOf = ({ activationId }: ActivationRecord): string => activationIdFor("replay", activationId);

export function addReplayRoute(api: FastifyInstance, services: Services): void {
  const { store, catalog, callStarter, limits } = services;

  /** The call itself or, if it has been replayed and that has failed too, the last of those replays. */
  async function lastTryOf(first: ActivationRecord): Promise<ActivationRecord> {
    for (let last = first; ; ) {
      const next = await store.activations.get(first.namespace, replayIdOf(last));
      if (!next) return last;
      if (next.status === "success") {
        throw new FwError("CONFLICT", `${first.activationId} has been replayed, and that succeeded.`, {
          remedy: `\`fw activation ${next.activationId}\` shows the result.`,
        });
      }
      last = next;
    }
  }

  const replay = described("deploy", "Call the live version with a failed asynchronous call's input", {
    forOneFunction: "filtered",
    query: ReplayQuery,
  });
  api.post("/activations/:id/replay", replay, async (request, reply) => {
    const { caller } = request;
    const { wait } = queryOf(request, ReplayQuery);
    const failed = await lastTryOf(await recordOf(services, request));
    const input = keptInputOf(store.sealer, failed);
    if (input === undefined || !failed.inputShape) throw notReplayable(failed);
    const json = callersJson(input, failed.inputShape);
    const asked = askedNameOf({ ...failed, namespace: failed.owner ?? caller });
    requireTrusted(request.access, asked);
    const live = resolveTarget(catalog, caller, asked);
    await refuseFinalParameters(live, json);

    const context: CallContext = {
      caller,
      ...lineageOf(request.headers),
      isAsync: true,
      fixedId: replayIdOf(failed),
      replayOf: failed.activationId,
    };
    const activation = callStarter.start({ ...live, isPinned: true }, fromJson(json, request.ip), context);
    await activation.accepted;
    reply.header("x-fw-activation-id", activation.id);
    if (!wait) return reply.code(202).send({ activationId: activation.id });
    return sendJsonText(reply, 200, activationText(await activation.record, limits));
  });
}

function notReplayable({ activationId, status, cause, causedBy }: ActivationRecord): FwError {
  const why = status === "success" ? "did not fail" : "has no input kept";
  const remedy =
    causedBy === "sequence" ? `Replay its sequence, ${cause}.` : "Only a failed asynchronous call keeps its input.";
  return new FwError("BAD_REQUEST", `The call ${activationId} ${why}.`, { remedy });
}
