import { EntityName, FwError, giveWayNowAndThen, MIB } from "@fireworks/core";
import { drawTimeline, RunReport } from "@fireworks/pipelines/server";
import type { Store } from "@fireworks/store";
import type { FastifyInstance } from "fastify";
import { described } from "../http/route-description.ts";
import type { Services } from "../services.ts";
import { validate } from "../validation.ts";
import { readPut } from "./entity-routes.ts";
import { nameOf } from "./request-fields.ts";

const KEPT_RUNS = 10;

const prefixOf = (namespace: string): string => `run/${namespace}/`;

export async function removeRunsOf({ delivery }: Store, namespace: string): Promise<void> {
  for (const name of Object.keys(await delivery.notes(prefixOf(namespace)))) await delivery.setNote(name);
}

/** A run is coordinated by its user's `fw`, which reports here so that the console can show it. */
export function addPipelineRoutes(api: FastifyInstance, { store: { delivery }, limits }: Services): void {
  /** Latest first. */
  async function runsOf(namespace: string): Promise<(RunReport & { id: string })[]> {
    const runs: (RunReport & { id: string })[] = [];
    for (const [name, text] of Object.entries(await delivery.notes(prefixOf(namespace)))) {
      await giveWayNowAndThen(runs.length, text);
      runs.push({ id: name.slice(prefixOf(namespace).length), ...(JSON.parse(text) as RunReport) });
    }
    return runs.sort((one, other) => other.startedAt - one.startedAt);
  }

  api.get("/pipelines", described("read", "List the latest pipeline runs"), async ({ caller }) => {
    const runs = await runsOf(caller);
    return runs.map(({ attempts: _, ...summary }) => summary);
  });

  api.put(
    "/pipelines/:name",
    described("owner", "Report a pipeline run's progress", { body: RunReport }),
    async (request) => {
      const { namespace, name } = nameOf(request);
      const { body } = await readPut(request, limits, RunReport, "The report", MIB);
      validate(EntityName, name, "The run's id");
      await delivery.setNote(prefixOf(namespace) + name, JSON.stringify(body));
      const runs = await runsOf(namespace);
      // Setting a note without a text removes it.
      for (const { id } of runs.slice(KEPT_RUNS)) await delivery.setNote(prefixOf(namespace) + id);
      return {};
    },
  );

  api.get("/pipelines/:name/timeline", described("read", "Draw a run's workers, as SVG"), async (request, reply) => {
    const run = (await runsOf(request.caller)).find(({ id }) => id === nameOf(request).name);
    if (!run) throw new FwError("NOT_FOUND", "There is no such run.", { remedy: `The last ${KEPT_RUNS} are kept.` });
    return reply.type("image/svg+xml").send(drawTimeline(run));
  });
}
