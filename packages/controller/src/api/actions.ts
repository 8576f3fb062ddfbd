import { EntityName, LIMITS, parseJsonObject } from "@fireworks/core";
import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { z } from "zod";
import { ActionBody } from "../action-definition.ts";
import { type Action, toAction } from "../catalog.ts";
import type { Progress } from "../cluster/invoker-link.ts";
import { readBody } from "../http/body.ts";
import { noteError } from "../http/replies.ts";
import type { Services } from "../services.ts";
import { validate } from "../validation.ts";
import { actionSummary, actionView, type DeployEvent, type VersionView } from "./action-view.ts";
import { flag, ListQuery, nameOf, queryOf } from "./request-fields.ts";

const NDJSON = "application/x-ndjson";
/** The code in base64, with parameters, annotations and samples. */
const MAX_ACTION_BYTES = (LIMITS.codeBytes * 4) / 3 + 3 * LIMITS.payloadBytes;

const PutQuery = z.object({ overwrite: flag });
const GetQuery = z.object({ code: z.stringbool().default(true) });
const RollbackQuery = z.object({ to: z.string().optional() });

const originOf = (request: FastifyRequest): string => `${request.protocol}://${request.host}`;

export function addActionRoutes(api: FastifyInstance, { store, catalog, deployer }: Services): void {
  api.get("/actions", async (request) => {
    const { limit, skip, count } = queryOf(request, ListQuery);
    const live = await store.releases.listLive(request.caller);
    if (count) return { actions: live.length };
    return live.slice(skip, skip + limit).map((release) => actionSummary(toAction(release), originOf(request)));
  });

  api.get("/actions/:name", async (request) => {
    const action = catalog.get(nameOf(request));
    const code = queryOf(request, GetQuery).code ? await store.code.get(action.definition.code.sha256) : undefined;
    return actionView(action, originOf(request), code);
  });

  api.put("/actions/:name", async (request, reply) => {
    const name = nameOf(request);
    validate(EntityName, name.name, `The name "${name.name}"`);
    const { overwrite } = queryOf(request, PutQuery);
    const update = validate(ActionBody, parseJsonObject(await readBody(request.raw, MAX_ACTION_BYTES)), "The action");
    return replyWhenLive(reply, (onProgress) => deployer.deploy(name, update, overwrite, onProgress));
  });

  api.delete("/actions/:name", async (request) =>
    actionView(await deployer.remove(nameOf(request)), originOf(request)),
  );

  // Not under /actions/NAME/, where the next segment names an action in a package.
  api.get("/versions/:name", async (request): Promise<VersionView[]> => {
    const { namespace, name, id: liveId } = catalog.get(nameOf(request)).release.version;
    const history = await store.releases.history(namespace, name);
    return (await store.releases.list(namespace, name)).map(({ version: { id, version }, createdAt }) => ({
      version,
      live: id === liveId,
      created: createdAt,
      wentLive: history.filter(({ versionId }) => versionId === id).map(({ at }) => at),
    }));
  });

  api.post("/versions/:name/rollback", async (request, reply) => {
    const { to } = queryOf(request, RollbackQuery);
    return replyWhenLive(reply, (onProgress) => deployer.rollBack(nameOf(request), to, onProgress));
  });
}

/** Replies with the action; or, to a client that accepts NDJSON, with a line for each step. */
async function replyWhenLive(reply: FastifyReply, change: (onProgress: Progress) => Promise<Action>) {
  const origin = originOf(reply.request);
  if (!reply.request.headers.accept?.includes(NDJSON)) return actionView(await change(() => {}), origin);

  reply.hijack();
  reply.raw.writeHead(200, { "content-type": NDJSON, "cache-control": "no-store" }).flushHeaders();
  const send = (event: DeployEvent) => reply.raw.write(`${JSON.stringify(event)}\n`);
  try {
    const action = await change((stage, ms) => send({ type: "progress", stage, ms }));
    send({ type: "done", action: actionView(action, origin) });
  } catch (error) {
    send({ type: "failed", failure: noteError(reply, error).toFailure() });
  }
  reply.raw.end();
  return reply;
}
