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
import { METHODS } from "../http/server.ts";
import { type Keyring, unauthorized } from "../keyring.ts";
import type { Services } from "../services.ts";
import { ResponseStream } from "./response-stream.ts";
import { toWebResponse, type WebResponse } from "./web-response.ts";

const TARGET = /^(?:\w+:\/\/[^/]*)?(?<prefix>\/[^/]*\/(?<name>[^/?]*))(?<path>[^?]*)\??(?<query>.*)$/s;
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
    const { prefix = "", name = "", path, query = "" } = (found ? AT_A_DOMAIN : TARGET).exec(url)?.groups ?? {};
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
    const body = await readBody(
      request,
      limits.payloadBytes,
      authorized(address, request.headers.authorization).caller,
    );
    // A deploy may have ended while the body arrived.
    const { target, caller } = authorized(address, request.headers.authorization);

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
    const record = await callStarter.start(target, makeInput, context).record.catch((error) => {
      if (!stream.end(undefined)) throw error;
    });
    if (!record || stream.end(record)) return reply;
    reply.headers(activationHeaders(record));
    if (record.failure) throw FwError.fromFailure(record.failure);
    if (record.status !== "success") return sendJsonText(reply, 502, record.result);
    const style = target.type === "function" ? target.action.release.report.style : "openwhisk";
    return sendWebResponse(reply, toWebResponse(record.result, style, limits.jsonDepth), record);
  }

  server.route({ method: METHODS, url: "/fn/*", handler });
}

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

/** Writes to the socket itself, since fastify would add a Content-Type that the function did not ask for. */
export function sendWebResponse(reply: FastifyReply, { status, headers, body }: WebResponse, record: ActivationRecord) {
  const declaredLength = headers.get("content-length")?.[0] ?? "";
  const hasNoBody = status === 204 || status === 304;
  const describesAbsentBody = reply.request.method === "HEAD" && body.length === 0 && /^\d+$/.test(declaredLength);
  headers.set("content-length", hasNoBody ? [] : [describesAbsentBody ? declaredLength : String(body.length)]);
  for (const [name, value] of Object.entries(activationHeaders(record))) {
    headers.set(name, name === "server-timing" ? [value, ...(headers.get(name) ?? [])] : [value]);
  }
  reply.hijack();
  reply.raw.writeHead(status, [...headers].flat()).end(hasNoBody ? undefined : body);
  return reply;
}
