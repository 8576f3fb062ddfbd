import { type Progress, stringifyOutline } from "@fireworks/core";
import type { FastifyReply } from "fastify";
import type { Target } from "../calls/targets.ts";
import { noteError } from "../http/replies.ts";
import type { Services } from "../services.ts";
import { actionView, type DeployEvent, siteOf } from "./action-view.ts";

const NDJSON = "application/x-ndjson";

/** Replies with the action; or, to a client that accepts NDJSON, with a line for each step. */
export async function replyWhenLive(
  reply: FastifyReply,
  services: Services,
  change: (onProgress: Progress) => Promise<Target>,
): Promise<unknown> {
  const { limits } = services;
  const site = siteOf(reply.request, services);
  if (!reply.request.headers.accept?.includes(NDJSON)) return actionView(await change(() => {}), site, limits);

  reply.hijack();
  reply.raw.writeHead(200, { "content-type": NDJSON, "cache-control": "no-store" }).flushHeaders();
  const send = (event: DeployEvent): boolean => reply.raw.write(`${stringifyOutline(event)}\n`);
  try {
    const action = await change(send);
    send({ type: "done", action: actionView(action, site, limits) });
  } catch (error) {
    send({ type: "failed", failure: noteError(reply, error).toFailure() });
  }
  reply.raw.end();
  return reply;
}
