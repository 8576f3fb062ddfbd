import {
  type ActivationRecord,
  depthOfRequest,
  FwError,
  inputForRequest,
  LIMITS,
  OPERATOR_NAMESPACE,
  type Style,
  type WebRequest,
} from "@fireworks/core";
import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { refuseFinalParameters, resolveTarget, type Target } from "../calls/targets.ts";
import { readBody } from "../http/body.ts";
import { activationHeaders, sendJsonText } from "../http/replies.ts";
import { METHODS } from "../http/server.ts";
import { type Keyring, unauthorized } from "../keyring.ts";
import type { Services } from "../services.ts";
import { toWebResponse, type WebResponse } from "./web-response.ts";

const TARGET = /^(?:\w+:\/\/[^/]*)?(?<prefix>\/[^/]*\/(?<name>[^/?]*))(?<path>[^?]*)\??(?<query>.*)$/s;

/** `ANY /fn/NAME[/path]`. */
export function addTrigger(server: FastifyInstance, { catalog, keyring, activator }: Services): void {
  function authorized(name: string, authorization: string | undefined): { target: Target; caller: string } {
    const known = keyring.identify(authorization);
    const caller = known ?? OPERATOR_NAMESPACE;
    const target = resolveTarget(catalog, caller, { namespace: caller, name });
    // A binding's parameters are its owner's, so what is public elsewhere is not public through it.
    const isPublic = target.type === "function" && target.action.definition.options.public && !target.binding;
    if (!known && !isPublic) throw unauthorized(authorization);
    return { target, caller };
  }

  async function handler(request: FastifyRequest, reply: FastifyReply): Promise<FastifyReply> {
    const { prefix = "", name: encodedName = "", path, query = "" } = TARGET.exec(request.url)?.groups ?? {};
    const name = decodeURIComponent(encodedName);
    const body = await readBody(request, LIMITS.payloadBytes, authorized(name, request.headers.authorization).caller);
    // A deploy may have ended while the body arrived.
    const { target, caller } = authorized(name, request.headers.authorization);

    const headers = forwardedHeaders(request, prefix, keyring);
    const web: WebRequest = { method: request.method, path: path || "/", query, headers, body, sourceIp: request.ip };
    const makeInput = (style: Style, parameters: string): string => {
      if (style === "openwhisk") refuseFinalParameters(target, () => inputForRequest(style, "{}", web));
      return inputForRequest(style, parameters, web);
    };
    const record = await activator.start(target, makeInput, { caller, depth: depthOfRequest(headers["x-request-id"]) })
      .record;
    reply.headers(activationHeaders(record));
    if (record.failure) throw FwError.fromFailure(record.failure);
    if (record.status !== "success") return sendJsonText(reply, 502, record.result);
    return sendWebResponse(
      reply,
      toWebResponse(record.result, target.type === "function" ? target.action.release.report.style : "openwhisk"),
      record,
    );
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
