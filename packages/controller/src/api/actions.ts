import { Readable } from "node:stream";
import { decodeText, MIB, type Progress, stringifyOutline } from "@fireworks/core";
import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { z } from "zod";
import { inPieces } from "../action-code.ts";
import { ActionBody, type ActionUpdate } from "../action-definition.ts";
import { actionsIn, packageFor, resolveTarget, type Target } from "../calls/targets.ts";
import { parseDefinition } from "../entities/outlines.ts";
import type { FullName } from "../entities/schemas.ts";
import { readChunks } from "../http/body.ts";
import { JSON_TYPE, noteError } from "../http/replies.ts";
import { described } from "../http/route-description.ts";
import { actionWithCode, splitLargeAction } from "../inline-code.ts";
import type { Services } from "../services.ts";
import { validate } from "../validation.ts";
import { actionSummary, actionView, type DeployEvent, type Site, type VersionView } from "./action-view.ts";
import { listReply, PutQuery } from "./entity-routes.ts";
import { ACTION_PATHS, flag, ListQuery, nameOf, queryOf } from "./request-fields.ts";

const NDJSON = "application/x-ndjson";

const PutActionQuery = PutQuery.extend({ unlessSame: flag, reinstall: flag });
const GetQuery = z.object({ code: z.stringbool().default(true) });
const RollbackQuery = z.object({ to: z.string().optional() });

/** With TLS, this host's own clients use a plain port that no other host can reach, and origins are given without it. */
function siteOf({ protocol, host, port, socket }: FastifyRequest, { catalog, tlsPort }: Services): Site {
  const isLocalPort = protocol === "http" && tlsPort() !== undefined && port === socket.localPort;
  const scheme = isLocalPort ? "https" : protocol;
  const shownPort = isLocalPort ? tlsPort() : port;
  return {
    url: `${protocol}://${host}`,
    originAt: (label) => new URL(`${scheme}://${label}.${catalog.domain}:${shownPort || ""}`).origin,
  };
}

async function readAction(request: FastifyRequest, { code, limits }: Services): Promise<ActionUpdate> {
  const { caller } = request;
  const parse = async (json: string): Promise<ActionUpdate> =>
    validate(ActionBody, await parseDefinition(json, limits.jsonDepth), "The action");
  // Beside the code in base64, there are parameters, annotations and samples.
  const settingsBytes = 3 * limits.payloadBytes;
  const chunks = await readChunks(request, (limits.codeBytes * 4) / 3 + settingsBytes, caller);
  const bytes = chunks.reduce((sum, chunk) => sum + chunk.length, 0);
  if (bytes <= limits.payloadBytes) return parse(decodeText(Buffer.concat(chunks)));

  const split = await splitLargeAction(chunks, limits.jsonDepth, settingsBytes + MIB);
  const action = await parse(split.json);
  if (action.exec && split.code) action.exec.upload = await code.upload(caller, inPieces(split.code));
  return action;
}

export function addActionRoutes(api: FastifyInstance, services: Services): void {
  const { store, catalog, deployer, clonesOf, limits } = services;

  function list(reply: FastifyReply, names: FullName[]): FastifyReply {
    const { request } = reply;
    const targets = names.map((name) => resolveTarget(catalog, request.caller, name));
    return listReply(reply, "actions", targets, (target) => actionSummary(target, siteOf(request, services), limits));
  }

  api.get("/actions", described("List actions", { query: ListQuery }), (request, reply) =>
    list(reply, catalog.actionNames(request.caller)),
  );

  for (const path of ACTION_PATHS) {
    api.get(path, described("Describe an action", { query: GetQuery, isShared: true }), (request, reply) => {
      const { caller } = request;
      // As in OpenWhisk, /actions/NAME/ with a slash at its end lists the actions of the package NAME.
      const endsInSlash = /^[^?]*\/(?:\?|$)/.test(request.url);
      if (endsInSlash && !nameOf(request).name.includes("/")) {
        const found = packageFor(catalog, caller, nameOf(request));
        return list(reply, actionsIn(catalog, found.binding ?? found));
      }
      const target = resolveTarget(catalog, caller, nameOf(request));
      const view = actionView(target, siteOf(request, services), limits, target.namespace === caller);
      if (!queryOf(request, GetQuery).code || target.type !== "function") return view;
      const text = actionWithCode(view, store.code.read(target.action.definition.code.sha256));
      return reply.type(JSON_TYPE).send(Readable.from(text, { objectMode: false }));
    });

    const deploy = described("Deploy an action, and reply when it is live", {
      query: PutActionQuery,
      body: ActionBody,
    });
    api.put(path, deploy, async (request, reply) => {
      const choices = queryOf(request, PutActionQuery);
      const body = await readAction(request, services);
      return replyWhenLive(reply, services, (onProgress) =>
        deployer.deploy(nameOf(request), body, choices, onProgress),
      );
    });

    api.delete(path, described("Delete an action and its versions"), async (request) =>
      actionView(await deployer.remove(nameOf(request)), siteOf(request, services), limits),
    );
  }

  api.post("/uploads", described("Store a function's source, for an action's exec.upload"), async ({ caller, raw }) => {
    // A refusal must leave the connection open, or the client would not see it.
    const content = raw.iterator({ destroyOnReturn: false });
    return { upload: await services.code.upload(caller, content) };
  });

  // Not under /actions/NAME/, where the next segment names an action in a package.
  api.get("/versions/:name", described("List a function's versions"), async (request): Promise<VersionView[]> => {
    const { namespace, name, id: liveId } = catalog.get(nameOf(request)).release.version;
    const history = await store.releases.history(namespace, name);
    return (await store.releases.list(namespace, name)).map(({ version: { id, version }, createdAt }) => ({
      version,
      live: id === liveId,
      created: createdAt,
      wentLive: history.filter(({ versionId }) => versionId === id).map(({ at }) => at),
    }));
  });

  api.get("/clones/:name", described("Count a function's clones on each invoker"), (request) =>
    clonesOf(catalog.get(nameOf(request)).release.version.id),
  );

  const rollBack = described("Make an earlier version live", { query: RollbackQuery });
  api.post("/versions/:name/rollback", rollBack, async (request, reply) => {
    const { to } = queryOf(request, RollbackQuery);
    return replyWhenLive(reply, services, (onProgress) => deployer.rollBack(nameOf(request), to, onProgress));
  });
}

/** Replies with the action; or, to a client that accepts NDJSON, with a line for each step. */
async function replyWhenLive(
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
