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
import { functionAtHost } from "../domains.ts";
import { readBody } from "../http/body.ts";
import { activationHeaders, sendJsonText } from "../http/replies.ts";
import { ANY_JSON, described } from "../http/route-description.ts";
import { METHODS } from "../http/server.ts";
import { type Keyring, unauthorized } from "../keyring.ts";
import type { Services } from "../services.ts";
import { ResponseStream } from "./response-stream.ts";
import { sendWebResponse, toWebResponse } from "./web-response.ts";

/** /fn/NAME/PATH?QUERY. Both patterns allow a scheme and a host before the path, as a proxy may send. */
const UNDER_FN = /^(?:\w+:\/\/[^/]*)?(?<prefix>\/[^/]*\/(?<name>[^/?]*))(?<path>[^?]*)\??(?<query>.*)$/s;
/** /PATH?QUERY, all of which is the function's. */
const AT_A_DOMAIN = /^(?:\w+:\/\/[^/]*)?(?<path>[^?]*)\??(?<query>.*)$/s;
const SHOWN_PATH_CHARS = 200;

/** What a request's URL and Host ask for. */
interface Address {
  name: string;
  /** Set when a domain has fixed it. */
  namespace?: string;
  prefix: string;
  path: string;
  query: string;
}

/** `ANY /fn/NAME[/path]`, and every path of a function's domain, which the server has rewritten to that route. */
export function addFunctionRoutes(server: FastifyInstance, { catalog, keyring, callStarter, limits }: Services): void {
  function addressOf({ originalUrl: url, headers }: FastifyRequest): Address {
    const found = functionAtHost(catalog, headers.host);
    const { prefix = "", name = "", path, query = "" } = (found ? AT_A_DOMAIN : UNDER_FN).exec(url)?.groups ?? {};
    return { name: decodeURIComponent(name), ...found, prefix, path: path || "/", query };
  }

  function authorized(
    { name, namespace }: Address,
    authorization: string | undefined,
  ): { target: Target; caller: string } {
    const known = keyring.identify(authorization);
    const caller = namespace ?? known ?? OPERATOR_NAMESPACE;
    const target = resolveTarget(catalog, caller, { namespace: caller, name });
    // A binding's parameters are its owner's, so what is public elsewhere is not public through it.
    const isPublic = target.type === "function" && target.action.definition.options.public && !target.binding;
    if (known !== caller && !isPublic) throw unauthorized(authorization);
    return { target, caller };
  }

  async function handler(request: FastifyRequest, reply: FastifyReply): Promise<FastifyReply> {
    const address = addressOf(request);
    const { prefix, path, query } = address;
    const { authorization } = request.headers;
    // The key is checked first, so that a stranger cannot make the platform hold a body.
    const body = await readBody(request, limits.payloadBytes, authorized(address, authorization).caller);
    // The target is looked up again, since a deploy may have ended while the body arrived.
    const { target, caller } = authorized(address, authorization);

    const headers = forwardedHeaders(request, prefix, keyring);
    const web: WebRequest = { method: request.method, path, query, headers, body, sourceIp: request.ip };
    const makeInput = (style: Style, parameters: string): string => {
      if (style === "openwhisk") refuseFinalParameters(target, () => inputForRequest(style, "{}", web, limits));
      return inputForRequest(style, parameters, web, limits);
    };
    const stream = new ResponseStream(reply, caller, limits.jsonDepth);
    const context = {
      caller,
      ...lineageOf(headers),
      request: `${request.method} ${path.slice(0, SHOWN_PATH_CHARS)}`,
      onPart: stream.write,
    };
    const activation = callStarter.start(target, makeInput, context);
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
    reply.headers(activationHeaders(record));
    if (record.failure) throw FwError.fromFailure(record.failure);
    if (record.status !== "success") return sendJsonText(reply, 502, record.result);
    const style = target.type === "function" ? target.action.release.report.style : "openwhisk";
    return sendWebResponse(reply, toWebResponse(record.result, style, limits.jsonDepth), record);
  }

  const options = described("Call a function. A public one needs no key.", { shownPath: "/fn/:name", body: ANY_JSON });
  server.route({ method: METHODS, url: "/fn/*", handler, ...options });
}

/** The request's headers as a function sees them: without the platform's keys, or those that describe one connection. */
function forwardedHeaders(request: FastifyRequest, prefix: string, keyring: Keyring): WebRequest["headers"] {
  const {
    connection,
    expect,
    upgrade,
    "keep-alive": _,
    "transfer-encoding": __,
    ...kept
  } = keyring.withoutKeys(request.headers);
  const headers = kept as WebRequest["headers"];
  const earlierHops = headers["x-forwarded-for"];
  return {
    "x-forwarded-proto": request.protocol,
    ...headers,
    "set-cookie": kept["set-cookie"]?.join(", "),
    "x-forwarded-for": earlierHops ? `${earlierHops}, ${request.ip}` : request.ip,
    "x-forwarded-prefix": prefix,
  };
}
