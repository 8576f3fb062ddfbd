import { type ActivationRecord, FwError, LIMITS, lineageOf, MIB, newTrace, withMember } from "@fireworks/core";
import { planJob } from "@fireworks/jobs";
import type { FastifyInstance } from "fastify";
import { z } from "zod";
import { fromJson } from "../calls/call-starter.ts";
import { refuseFinalParameters, resolveVersioned } from "../calls/targets.ts";
import { readJsonBody } from "../http/body.ts";
import { sendJsonText } from "../http/replies.ts";
import { ANY_JSON, described } from "../http/route-description.ts";
import type { Services } from "../services.ts";
import { nameOf, queryOf, whole } from "./request-fields.ts";

const BurstQuery = z.object({ size: whole.min(1).max(LIMITS.jobMembers) });

export interface BurstView {
  jobId: string;
  /** These three are in order of rank. */
  hosts: { invoker: string; members: number }[];
  activationIds: string[];
  results: unknown[];
}

/** Runs a function as a job, for as long as the client waits. The first member to fail ends it. */
export function addBurstRoute(api: FastifyInstance, services: Services): void {
  const { catalog, callStarter, jobs, readyInvokers, limits } = services;
  const burst = described("invoke", "Run a function as a job, and gather its results", {
    forOneFunction: "if named",
    query: BurstQuery,
    body: ANY_JSON,
  });
  api.post("/bursts/:name", burst, async (request, reply) => {
    const { caller } = request;
    const { size } = queryOf(request, BurstQuery);
    const json = await readJsonBody(request, limits);
    const target = await resolveVersioned(catalog, caller, nameOf(request));
    if (target.type !== "function") {
      throw new FwError("BAD_REQUEST", `"${target.name}" is a ${target.type}, and a job is one function's.`);
    }
    await refuseFinalParameters(target, json);
    const plan = planJob(target.action.release.version, size, readyInvokers());
    const { depth, trace = newTrace(plan.id.replaceAll("-", "")) } = lineageOf(request.headers);

    await using stack = new AsyncDisposableStack();
    const job = stack.use(jobs.open(plan));
    if (reply.raw.closed) return reply;
    reply.raw.once("close", () => job[Symbol.asyncDispose]());
    await job.admit();

    let resultChars = 0;
    const placements = plan.hosts.flatMap(({ invokerId, members }) => Array<string>(members).fill(invokerId));
    const records = await Promise.all(
      placements.map(async (invokerId, rank) => {
        const member = { invokerId, id: plan.id, rank };
        const activation = callStarter.start(target, fromJson(json, request.ip), { caller, depth, trace, member });
        const record = await activation.record;
        if (record.status !== "success") throw failureOf(rank, record);
        resultChars += record.result.length;
        if (resultChars <= LIMITS.jobResultBytes) return record;
        throw new FwError("RESULT_TOO_LARGE", `The job's results are larger than ${LIMITS.jobResultBytes / MIB} MB.`);
      }),
    );
    const view: Omit<BurstView, "results"> = {
      jobId: plan.id,
      hosts: plan.hosts.map(({ invokerId: invoker, members }) => ({ invoker, members })),
      activationIds: records.map(({ activationId }) => activationId),
    };
    await stack.disposeAsync();
    return sendJsonText(reply, 200, withMember(view, "results", `[${records.map(({ result }) => result).join(",")}]`));
  });
}

function failureOf(rank: number, { failure, result, activationId }: ActivationRecord): FwError {
  const message = `Member ${rank} failed, which ended the job: ${failure?.message ?? result.slice(0, 2000)}`;
  return new FwError(failure?.code ?? "FUNCTION_FAILED", message, {
    remedy: `\`fw activation ${activationId}\` shows its output.`,
  });
}
