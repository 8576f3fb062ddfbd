import type { Tally } from "@fireworks/store";
import type { FastifyInstance } from "fastify";
import { z } from "zod";
import { requireFunction } from "../access.ts";
import { described } from "../http/route-description.ts";
import type { Services } from "../services.ts";
import { nameOf, queryOf, whole } from "./request-fields.ts";

const MINUTE_MS = 60_000;
const STEPS = 60;
const MOST_STEP_MINUTES = 1440;

const StatisticsQuery = z.object({ stepMinutes: whole.min(1).max(MOST_STEP_MINUTES).default(1) });

interface Totals {
  calls: number;
  failures: number;
  /** From a call's acceptance to its end. */
  meanMs: number;
  longestMs: number;
}

function totalsOf(tallies: Tally[] = []): Totals {
  const sum = (of: (tally: Tally) => number): number => tallies.reduce((total, tally) => total + of(tally), 0);
  const calls = sum((tally) => tally.calls);
  return {
    calls,
    failures: sum((tally) => (tally.isFailure ? tally.calls : 0)),
    meanMs: calls === 0 ? 0 : sum((tally) => tally.totalMs) / calls,
    longestMs: tallies.reduce((longest, tally) => Math.max(longest, tally.longestMs), 0),
  };
}

export function addStatisticsRoute(api: FastifyInstance, { store }: Services): void {
  const options = described("read", `Sum a function's records by version, and over the last ${STEPS} steps of time`, {
    forOneFunction: "if named",
    query: StatisticsQuery,
  });
  api.get("/statistics/:name", options, async (request) => {
    const { namespace, name } = nameOf(request);
    // The key was checked against the name less any "@VERSION", but the records are found by the whole name.
    requireFunction(request.access, name);
    const { stepMinutes } = queryOf(request, StatisticsQuery);
    const tallies = await store.activations.tally(namespace, name);
    const byVersion = Map.groupBy(tallies, ({ version }) => version);
    const byStep = Map.groupBy(tallies, ({ minute }) => Math.floor(minute / stepMinutes));
    const stepMs = stepMinutes * MINUTE_MS;
    const firstStep = Math.floor(Date.now() / stepMs) - STEPS + 1;
    const steps = Array.from({ length: STEPS }, (_, index) => firstStep + index);
    return {
      versions: Array.from(byVersion, ([version, own]) => ({ version, ...totalsOf(own) })),
      steps: steps.map((step) => ({ from: step * stepMs, ...totalsOf(byStep.get(step)) })),
    };
  });
}
