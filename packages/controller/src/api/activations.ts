import { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { type ActivationRecord, type ActivationSummary, FwError, giveWayNowAndThen } from "@fireworks/core";
import type { FastifyInstance, FastifyRequest } from "fastify";
import { z } from "zod";
import { JSON_TYPE, sendJsonText } from "../http/replies.ts";
import { described } from "../http/route-description.ts";
import type { Services } from "../services.ts";
import { activationSummary, activationText, responseText } from "./activation-view.ts";
import { flag, ListQuery, queryOf, whole } from "./request-fields.ts";

const HOUR_MS = 3_600_000;

const ActivationsQuery = ListQuery.extend({
  name: z.string().optional(),
  since: whole.optional(),
  upto: whole.optional(),
  docs: flag,
}).refine(({ docs, count }) => !(docs && count), "docs and count cannot both be set");

export function addActivationRoutes(
  api: FastifyInstance,
  { store, catalog, callStarter, recordLagMs, limits }: Services,
): void {
  const { activations } = store;

  /** A call of an earlier namespace of the caller's name may have ended after the caller's was made. */
  const isCallers = (summary: ActivationSummary): boolean => !catalog.predatesNamespace(summary);

  async function recordOf(request: FastifyRequest): Promise<ActivationRecord> {
    const { id } = request.params as { id: string };
    await callStarter.recordOnItsWay(id);
    let record = await activations.get(request.caller, id);
    if (!record && recordLagMs > 0) {
      // An invoker replies before it writes the record, so a client that asks at once may be ahead of the write.
      await sleep(recordLagMs);
      record = await activations.get(request.caller, id);
    }
    if (record && isCallers(record)) return record;
    throw new FwError("NOT_FOUND", `There is no activation ${id}.`, {
      remedy: `A record appears when its call ends, and stays for up to ${limits.recordMs / HOUR_MS} hours.`,
    });
  }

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

  const list = described("List activations, latest first", { query: ActivationsQuery });
  api.get("/activations", list, async (request, reply) => {
    const { limit, skip, count, docs, name, since, upto } = queryOf(request, ActivationsQuery);
    // wsk sends zeros and an empty name for filters that are not set.
    const filter = { namespace: request.caller, name: name || undefined, since, upto: upto || undefined };
    if (count) return { activations: await activations.count(filter) };
    const summaries = (await activations.list(filter, { limit, skip })).filter(isCallers);
    if (!docs) return summaries.map((summary) => activationSummary(summary, limits));
    return reply.type(JSON_TYPE).send(Readable.from(fullRecords(summaries), { objectMode: false }));
  });

  api.get("/activations/:id", described("Read an activation"), async (request, reply) =>
    sendJsonText(reply, 200, activationText(await recordOf(request), limits)),
  );
  api.get("/activations/:id/logs", described("Read an activation's logs"), async (request) => ({
    logs: (await recordOf(request)).logs,
  }));
  api.get("/activations/:id/result", described("Read an activation's result"), async (request, reply) =>
    sendJsonText(reply, 200, responseText(await recordOf(request))),
  );
}
