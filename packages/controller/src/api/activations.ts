import { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { type ActivationRecord, type ActivationSummary, FwError, giveWayNowAndThen } from "@fireworks/core";
import type { ActivationFilter } from "@fireworks/store";
import type { FastifyInstance, FastifyRequest } from "fastify";
import { z } from "zod";
import { requireFunction } from "../access.ts";
import { JSON_TYPE, sendJsonText } from "../http/replies.ts";
import { described } from "../http/route-description.ts";
import type { Services } from "../services.ts";
import { activationSummary, activationText, responseText } from "./activation-view.ts";
import { flag, ListQuery, queryOf, whole } from "./request-fields.ts";

const HOUR_MS = 3_600_000;
const LONGEST_TEXT = 1000;

const ActivationsQuery = ListQuery.extend({
  name: z.string().optional(),
  version: z.string().optional(),
  status: z.enum(["success", "error"]).optional(),
  text: z.string().max(LONGEST_TEXT).optional(),
  /** The time that orders the list, and that `since` and `upto` bound. */
  by: z.enum(["start", "end"]).default("start"),
  since: whole.optional(),
  upto: whole.optional(),
  docs: flag,
}).refine(({ docs, count }) => !(docs && count), "docs and count cannot both be set");

/** The record that the path's `:id` names, if the request's key may read it. */
export async function recordOf(services: Services, request: FastifyRequest): Promise<ActivationRecord> {
  const { store, catalog, callStarter, recordLagMs, limits } = services;
  const { id } = request.params as { id: string };
  await callStarter.recordOnItsWay(id);
  let record = await store.activations.get(request.caller, id);
  if (!record && recordLagMs > 0) {
    // An invoker replies before it writes the record, so a client that asks at once may be ahead of the write.
    await sleep(recordLagMs);
    record = await store.activations.get(request.caller, id);
  }
  if (!record || catalog.predatesNamespace(record)) {
    throw new FwError("NOT_FOUND", `There is no activation ${id}.`, {
      remedy: `A record appears when its call ends, and stays for up to ${limits.recordMs / HOUR_MS} hours.`,
    });
  }
  requireFunction(request.access, record.name);
  return record;
}

export function addActivationRoutes(api: FastifyInstance, services: Services): void {
  const { store, catalog, limits } = services;
  const { activations } = store;

  /** A call of an earlier namespace of the caller's name may have ended after the caller's was made. */
  const isCallers = (summary: ActivationSummary): boolean => !catalog.predatesNamespace(summary);

  /** One record at a time: a page of large results would not fit in memory. */
  async function* fullRecords(summaries: ActivationSummary[]): AsyncGenerator<string> {
    let separator = "";
    yield "[";
    for (const [index, { namespace, activationId }] of summaries.entries()) {
      const record = await activations.get(namespace, activationId);
      if (!record) continue;
      await giveWayNowAndThen(index, record.result);
      const text = activationText(record, limits);
      yield separator + text;
      await giveWayNowAndThen(index, text);
      separator = ",";
    }
    yield "]";
  }

  const list = described("read", "List activations, latest first", {
    forOneFunction: "filtered",
    query: ActivationsQuery,
  });
  api.get("/activations", list, async (request, reply) => {
    const { limit, skip, count, docs, name, version, status, text, by, since, upto } = queryOf(
      request,
      ActivationsQuery,
    );
    // wsk sends zeros and an empty name for filters that are not set.
    const filter: ActivationFilter = {
      namespace: request.caller,
      name: name || request.access.function,
      version: version || undefined,
      isFailure: status && status === "error",
      text: text || undefined,
      by,
      since,
      upto: upto || undefined,
    };
    requireFunction(request.access, filter.name);
    if (count) return { activations: await activations.count(filter) };
    const summaries = (await activations.list(filter, { limit, skip })).filter(isCallers);
    if (!docs) return summaries.map((summary) => activationSummary(summary, limits));
    return reply.type(JSON_TYPE).send(Readable.from(fullRecords(summaries), { objectMode: false }));
  });

  api.get(
    "/activations/:id",
    described("read", "Read an activation", { forOneFunction: "filtered" }),
    async (request, reply) => sendJsonText(reply, 200, activationText(await recordOf(services, request), limits)),
  );
  api.get(
    "/activations/:id/logs",
    described("read", "Read an activation's logs", { forOneFunction: "filtered" }),
    async (request) => ({
      logs: (await recordOf(services, request)).logs,
    }),
  );
  api.get(
    "/activations/:id/result",
    described("read", "Read an activation's result", { forOneFunction: "filtered" }),
    async (request, reply) => sendJsonText(reply, 200, responseText(await recordOf(services, request))),
  );
}
