import { Readable } from "node:stream";
import { decodeText, MIB } from "@fireworks/core";
import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { z } from "zod";
import { coversFunction } from "../access.ts";
import { inPieces } from "../action-code.ts";
import { ActionBody, type ActionUpdate } from "../action-definition.ts";
import { actionsIn, packageFor, resolveTarget, resolveVersioned } from "../calls/targets.ts";
import { parseDefinition } from "../entities/outlines.ts";
import type { FullName } from "../entities/schemas.ts";
import { readChunks } from "../http/body.ts";
import { JSON_TYPE } from "../http/replies.ts";
import { described } from "../http/route-description.ts";
import { actionWithCode, splitLargeAction } from "../inline-code.ts";
import type { Services } from "../services.ts";
import { validate } from "../validation.ts";
import { actionSummary, actionView, siteOf } from "./action-view.ts";
import { replyWhenLive } from "./deploy-reply.ts";
import { listReply, PutQuery } from "./entity-routes.ts";
import { ACTION_PATHS, flag, ListQuery, nameOf, PromoteQuery, queryOf } from "./request-fields.ts";

const PutActionQuery = PutQuery.extend({ unlessSame: flag, reinstall: flag, ...PromoteQuery.shape });
const GetQuery = z.object({ code: z.stringbool().default(true) });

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
  const { store, catalog, deployer, limits } = services;

  function list(reply: FastifyReply, names: FullName[]): FastifyReply {
    const { request } = reply;
    const covered = names.filter(({ name }) => coversFunction(request.access, name));
    const targets = covered.map((name) => resolveTarget(catalog, request.caller, name));
    return listReply(reply, "actions", targets, (target) => actionSummary(target, siteOf(request, services), limits));
  }

  api.get(
    "/actions",
    described("read", "List actions", { forOneFunction: "filtered", query: ListQuery }),
    (request, reply) => list(reply, catalog.actionNames(request.caller)),
  );

  for (const path of ACTION_PATHS) {
    api.get(
      path,
      described("read", "Describe an action", { forOneFunction: "if named", query: GetQuery, isShared: true }),
      async (request, reply) => {
        const { caller } = request;
        // As in OpenWhisk, /actions/NAME/ with a slash at its end lists the actions of the package NAME.
        const endsInSlash = /^[^?]*\/(?:\?|$)/.test(request.url);
        if (endsInSlash && !nameOf(request).name.includes("/")) {
          const found = packageFor(catalog, caller, nameOf(request));
          return list(reply, actionsIn(catalog, found.binding ?? found));
        }
        const target = await resolveVersioned(catalog, caller, nameOf(request));
        const view = actionView(target, siteOf(request, services), limits, target.namespace === caller);
        if (!queryOf(request, GetQuery).code || target.type !== "function") return view;
        const text = actionWithCode(view, store.code.read(target.action.definition.code.sha256));
        return reply.type(JSON_TYPE).send(Readable.from(text, { objectMode: false }));
      },
    );

    const deploy = described("deploy", "Deploy an action, and reply when it is live", {
      forOneFunction: "if named",
      query: PutActionQuery,
      body: ActionBody,
    });
    api.put(path, deploy, async (request, reply) => {
      const choices = { ...queryOf(request, PutActionQuery), by: request.access };
      const body = await readAction(request, services);
      return replyWhenLive(reply, services, (onProgress) =>
        deployer.deploy(nameOf(request), body, choices, onProgress),
      );
    });

    api.delete(
      path,
      described("deploy", "Delete an action and its versions", { forOneFunction: "if named" }),
      async (request) => actionView(await deployer.remove(nameOf(request)), siteOf(request, services), limits),
    );
  }

  api.post(
    "/uploads",
    described("deploy", "Store a function's source, for an action's exec.upload", { forOneFunction: "filtered" }),
    async ({ caller, raw }) => {
      // A refusal must leave the connection open, or the client would not see it.
      const content = raw.iterator({ destroyOnReturn: false });
      return { upload: await services.code.upload(caller, content) };
    },
  );
}
