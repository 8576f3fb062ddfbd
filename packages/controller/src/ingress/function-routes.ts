import { type ActivationRecord, FwError, inputOfRequest, type WebRequest } from "@fireworks/core";
import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { fromJson } from "../calls/call-starter.ts";
import { refuseFinalParameters } from "../calls/targets.ts";
import { readBody } from "../http/body.ts";
import { activationHeaders } from "../http/replies.ts";
import { ANY_JSON, described } from "../http/route-description.ts";
import { FUNCTION_METHODS, FUNCTIONS_ROUTE, limitReceiving } from "../http/server.ts";
import { askForBody } from "../http/upgrades.ts";
import type { Services } from "../services.ts";
import { type Admitted, admit, destinationOf, styleOf } from "./admission.ts";
import { preflightHeaders, responseHeaders } from "./cors.ts";
import { sendFailure, shownTo } from "./failures.ts";
import { eventHeaders, rawEventHeaders, sourceIpOf } from "./forwarded-headers.ts";
import { ResponseStream } from "./response-stream.ts";
import { serveWebApp } from "./web-app.ts";
import { addHeaders, sendWebResponse, toWebResponse } from "./web-response.ts";

/** `ANY /fn/NAME[/path]`, and every path of a function's origin or domain, which the server has rewritten to that route. */
export function addFunctionRoutes(server: FastifyInstance, services: Services): void {
  async function handler(request: FastifyRequest, reply: FastifyReply): Promise<FastifyReply> {
    const destination = await destinationOf(services, request);
    const preflight = preflightHeaders(request, destination);
    if (preflight) {
      limitReceiving(request);
      return reply.code(204).headers(preflight).send();
    }
    // The key is checked first, so that a stranger cannot make the platform hold a body.
    const admitted = admit(services, request, destination);
    const serve = styleOf(admitted.target) === "http" ? serveWebApp : callFunction;
    return serve(services, reply, admitted);
  }

  const options = described("invoke", "Call a function. A public one needs no key.", {
    forOneFunction: "if named",
    shownPath: "/fn/:name",
    body: ANY_JSON,
  });
  server.route({ method: FUNCTION_METHODS, url: FUNCTIONS_ROUTE, handler, ...options });
}

/** The whole request becomes the call's input, and goes over the bus. */
async function callFunction(services: Services, reply: FastifyReply, first: Admitted): Promise<FastifyReply> {
  const { keyring, callStarter, limits } = services;
  const { request } = reply;
  limitReceiving(request);
  askForBody(reply.raw);
  const body = await readBody(request, limits.payloadBytes, first.context.caller);
  // The target is looked up again, since a deploy may have ended while the body arrived.
  const destination = await destinationOf(services, request);
  const { place, target, match, isOwner, context } = admit(services, request, destination);
  const { responseRules: rules } = context;

  const web: WebRequest = {
    method: request.method,
    path: place.path,
    query: place.search.slice(1),
    headers: eventHeaders(request, place.prefix, keyring),
    body,
    sourceIp: sourceIpOf(request),
  };
  if (rules === "v1" || rules === "v2") {
    web.gateway = { version: rules, match, rawHeaders: rawEventHeaders(request, place.prefix, keyring) };
  }
  const added = responseHeaders(request, match?.route.cors);
  reply.headers(added);
  const input = await inputOfRequest(styleOf(target), web, limits);
  if (styleOf(target) === "openwhisk") await refuseFinalParameters(target, input);
  const stream = new ResponseStream(reply, context.caller, added);
  const activation = callStarter.start(target, fromJson(input), { ...context, onPart: stream.write });
  let record: ActivationRecord;
  try {
    record = await activation.record;
  } catch (error) {
    await stream.end(undefined);
    // Once the head has gone, the client can only be cut off, and `end` has done that.
    if (stream.hasBegun) return reply;
    throw error;
  }
  await stream.end(record);
  if (stream.hasBegun) return reply;
  if (record.status !== "success") return sendFailure(reply, record, isOwner);
  try {
    const response = await toWebResponse(record.result, rules);
    addHeaders(response.headers, added);
    return sendWebResponse(reply, response, record);
  } catch (error) {
    reply.headers(activationHeaders(record));
    throw shownTo(isOwner, FwError.from(error), record.activationId);
  }
}
