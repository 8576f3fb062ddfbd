import {
  type ActivationRecord,
  FwError,
  inputForRequest,
  lineageOf,
  OPERATOR_NAMESPACE,
  type Style,
  type WebRequest,
} from "@fireworks/core";
import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { refuseFinalParameters, resolveTarget, type Target } from "../calls/targets.ts";
import { readBody } from "../http/body.ts";
import { activationHeaders } from "../http/replies.ts";
import { ANY_JSON, described } from "../http/route-description.ts";
import { FUNCTION_METHODS, FUNCTIONS_ROUTE } from "../http/server.ts";
import { askForBody } from "../http/upgrades.ts";
import { unauthorized } from "../keyring.ts";
import type { Services } from "../services.ts";
import { addressOf } from "./address.ts";
import { sendFailure, shownTo } from "./failures.ts";
import { eventHeaders, sourceIpOf } from "./forwarded-headers.ts";
import { ResponseStream } from "./response-stream.ts";
import { type Admitted, serveWebApp } from "./web-app.ts";
import { sendWebResponse, toWebResponse } from "./web-response.ts";

const RECORDED_PATH_CHARS = 2048;

/** `ANY /fn/NAME[/path]`, and every path of a function's origin or domain, which the server has rewritten to that route. */
export function addFunctionRoutes(server: FastifyInstance, services: Services): void {
  function handler(request: FastifyRequest, reply: FastifyReply): Promise<FastifyReply> {
    // The key is checked first, so that a stranger cannot make the platform hold a body.
    const admitted = admit(services, request);
    const serve = styleOf(admitted.target) === "http" ? serveWebApp : callFunction;
    return serve(services, reply, admitted);
  }

  const options = described("Call a function. A public one needs no key.", { shownPath: "/fn/:name", body: ANY_JSON });
  server.route({ method: FUNCTION_METHODS, url: FUNCTIONS_ROUTE, handler, ...options });
}

const styleOf = (target: Target): Style =>
  target.type === "function" ? target.action.release.report.style : "openwhisk";

function admit({ catalog, keyring }: Services, request: FastifyRequest): Admitted {
  const { method, headers } = request;
  const address = addressOf(catalog, request);
  const known = keyring.identify(headers.authorization);
  const caller = address.namespace ?? known ?? OPERATOR_NAMESPACE;
  const target = resolveTarget(catalog, caller, { namespace: caller, name: address.name });
  const options = target.type === "function" ? target.action.definition.options : undefined;
  const isOwner = known === caller;
  // A binding's parameters are its owner's, so what is public elsewhere is not public through it.
  if (!isOwner && !(options?.public && !target.binding)) throw unauthorized(headers.authorization);

  const path = address.path.slice(0, RECORDED_PATH_CHARS);
  const query = options?.recordBodies ? address.search.slice(1) : undefined;
  const context = { caller, ...lineageOf(headers), http: { method, path, query }, isHttpTraffic: true };
  return { address, target, isOwner, context };
}

/** The whole request becomes the call's input, and goes over the bus. */
async function callFunction(services: Services, reply: FastifyReply, first: Admitted): Promise<FastifyReply> {
  const { keyring, callStarter, limits } = services;
  const { request } = reply;
  askForBody(reply.raw);
  const body = await readBody(request, limits.payloadBytes, first.context.caller);
  // The target is looked up again, since a deploy may have ended while the body arrived.
  const { address, target, isOwner, context } = admit(services, request);

  const web: WebRequest = {
    method: request.method,
    path: address.path,
    query: address.search.slice(1),
    headers: eventHeaders(request, address.prefix, keyring),
    body,
    sourceIp: sourceIpOf(request),
  };
  const makeInput = (style: Style, parameters: string): string => {
    if (style === "openwhisk") refuseFinalParameters(target, () => inputForRequest(style, "{}", web, limits));
    return inputForRequest(style, parameters, web, limits);
  };
  const stream = new ResponseStream(reply, context.caller, limits.jsonDepth);
  const activation = callStarter.start(target, makeInput, { ...context, onPart: stream.write });
  let record: ActivationRecord;
  try {
    record = await activation.record;
  } catch (error) {
    stream.end(undefined);
    // Once the head has gone, the client can only be cut off, and `end` has done that.
    if (stream.hasBegun) return reply;
    throw error;
  }
  stream.end(record);
  if (stream.hasBegun) return reply;
  if (record.status !== "success") return sendFailure(reply, record, isOwner);
  try {
    return sendWebResponse(reply, toWebResponse(record.result, styleOf(target), limits.jsonDepth), record);
  } catch (error) {
    reply.headers(activationHeaders(record));
    throw shownTo(isOwner, FwError.from(error), record.activationId);
  }
}
