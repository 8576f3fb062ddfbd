import { EntityName, FwError, MIB } from "@fireworks/core";
import { drawTimeline, RunReport } from "@fireworks/pipelines/server";
import type { FastifyInstance } from "fastify";
import type { Services } from "../services.ts";
import { validate } from "../validation.ts";
import { readPut } from "./entity-routes.ts";
import { nameOf } from "./request-fields.ts";

const KEPT_RUNS = 10;

/** A run is coordinated by its user's `fw`, which reports here so that the console can show it. */
export function addPipelineRoutes(api: FastifyInstance, { store: { delivery }, limits }: Services): void {
  const prefixOf = (namespace: string): string => `run/${namespace}/`;

  /** Latest first. */
  async function runsOf(namespace: string): Promise<(RunReport & { id: string })[]> {
    const notes = Object.entries(await delivery.notes(prefixOf(namespace)));
    return notes
      .map(([name, text]) => ({ id: name.slice(prefixOf(namespace).length), ...(JSON.parse(text) as RunReport) }))
      .sort((one, other) => other.startedAt - one.startedAt);
  }

  api.get("/pipelines", async ({ caller }) => (await runsOf(caller)).map(({ attempts: _, ...summary }) => summary));

  api.put("/pipelines/:name", async (request) => {
    const { namespace, name } = nameOf(request);
    const { body } = await readPut(request, limits, RunReport, "The report", MIB);
    await delivery.setNote(prefixOf(namespace) + validate(EntityName, name, "The run's id"), JSON.stringify(body));
    for (const { id } of (await runsOf(namespace)).slice(KEPT_RUNS)) await delivery.setNote(prefixOf(namespace) + id);
    return {};
  });

  api.get("/pipelines/:name/timeline", async (request, reply) => {
    const run = (await runsOf(request.caller)).find(({ id }) => id === nameOf(request).name);
    if (!run) throw new FwError("NOT_FOUND", "There is no such run.", { remedy: `The last ${KEPT_RUNS} are kept.` });
    return reply.type("image/svg+xml").send(drawTimeline(run));
  });
}
