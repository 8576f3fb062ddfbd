import { createHash, timingSafeEqual } from "node:crypto";
import {
  checkedJson,
  FORM,
  FwError,
  isJsonType,
  isObjectText,
  isTextType,
  lineageOf,
  mediaTypeOf,
  mergeObjectTexts,
  withMember,
} from "@fireworks/core";
import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { ifDoneWithin } from "../api/invoke.ts";
import { fromJson } from "../calls/call-starter.ts";
import { refuseFinalParameters, resolveTarget, type Target } from "../calls/targets.ts";
import { valueIn } from "../entities/schemas.ts";
import { readBody } from "../http/body.ts";
import { METHODS } from "../http/server.ts";
import { unauthorized } from "../keyring.ts";
import type { Services } from "../services.ts";
import { sendWebResponse } from "./function-routes.ts";
import { renderWebAction } from "./web-action-response.ts";

const TARGET =
  /\/api\/v1\/web\/(?<space>[^/?]+)\/(?<parent>[^/?]+)\/(?<name>[^/?]+?)(?:\.(?<extension>json|text|html|svg|http))?(?<path>\/[^?]*)?(?:\?(?<query>.*))?$/s;
const RESERVED = ["method", "headers", "path", "user", "query", "body"].map((name) => `__ow_${name}`);
const USUAL_HEADERS = "Authorization, Origin, X-Requested-With, Content-Type, Accept, User-Agent";

/** OpenWhisk's web actions: `/api/v1/web/NAMESPACE/PACKAGE/NAME[.EXTENSION][/PATH]`, with no key. */
export function addWebActions(
  server: FastifyInstance,
  { catalog, keyring, callStarter, blockingMs, limits }: Services,
): void {
  /** One that is private and one that is missing look the same. */
  function exported(namespace: string, name: string): Target {
    try {
      const target = resolveTarget(catalog, namespace, { namespace, name });
      if (valueIn(target.annotations, "web-export") === true) return target;
    } catch (error) {
      if (FwError.from(error).blame === "platform") throw error;
    }
    throw new FwError("NOT_FOUND", "There is no such web action.", {
      remedy: "A web action has the annotation web-export.",
    });
  }

  async function handler(request: FastifyRequest, reply: FastifyReply): Promise<FastifyReply> {
    const {
      space = "",
      parent = "",
      name = "",
      extension = "http",
      path = "",
      query = "",
    } = TARGET.exec(request.url)?.groups ?? {};
    const caller = decodeURIComponent(space);
    const target = exported(caller, decodeURIComponent(parent === "default" ? name : `${parent}/${name}`));
    const ownsOptions = valueIn(target.annotations, "web-custom-options") === true;
    const cors = ownsOptions ? {} : corsHeaders(request);
    reply.headers(cors);
    if (request.method === "OPTIONS" && !ownsOptions) return reply.send();

    const user = keyring.identify(request.headers.authorization);
    if (request.method !== "OPTIONS")
      checkAuthority(request, valueIn(target.annotations, "require-whisk-auth"), user === caller);
    const headers = keyring.withoutKeys(request.headers);
    const facts = {
      __ow_method: request.method.toLowerCase(),
      __ow_headers: headers,
      __ow_path: path,
      __ow_user: user,
    };
    const given = argumentsOf(
      target,
      query,
      await readBody(request, limits.payloadBytes, caller),
      mediaTypeOf(headers["content-type"]),
      limits.jsonDepth,
    );

    const context = { caller, ...lineageOf(headers) };
    const activation = callStarter.start(
      target,
      fromJson(mergeObjectTexts(given, JSON.stringify(facts)), request.ip),
      context,
    );
    await activation.accepted;
    const identity = { "x-openwhisk-activation-id": activation.id };
    reply.headers(identity);
    const record = await ifDoneWithin(activation.record, blockingMs);
    if (!record) await activation.outlive?.();
    if (!record)
      return reply
        .code(202)
        .send({ code: request.id, error: "The response is not ready yet.", activationId: activation.id });
    const response = renderWebAction(record, extension, limits.jsonDepth);
    for (const [header, value] of Object.entries({ ...cors, ...identity })) {
      if (!response.headers.has(header)) response.headers.set(header, [value]);
    }
    return sendWebResponse(reply, response, record);
  }

  server.route({ method: METHODS, url: "/api/v1/web/*", handler });
}

function corsHeaders({ headers }: FastifyRequest): Record<string, string> {
  return {
    "access-control-allow-origin": "*",
    "access-control-allow-methods": METHODS.join(", "),
    "access-control-allow-headers": headers["access-control-request-headers"] ?? USUAL_HEADERS,
  };
}

function checkAuthority({ headers }: FastifyRequest, request: unknown, hasKey: boolean): void {
  if (request === undefined || request === null || request === false) return;
  const digest = (text: string): Buffer => createHash("sha256").update(text).digest();
  const [given, secret] = [
    headers["x-require-whisk-auth"],
    typeof request === "string" ? request : JSON.stringify(request),
  ];
  if (request === true ? hasKey : typeof given === "string" && timingSafeEqual(digest(given), digest(secret))) return;
  throw unauthorized(headers.authorization ?? given?.toString());
}

/** As the JSON text of an object. */
function argumentsOf(target: Target, query: string, body: Buffer, type: string, maxDepth: number): string {
  const asText = (): string =>
    body.toString(type === "" || type === FORM || (isTextType(type) && !isJsonType(type)) ? "utf8" : "base64");
  if (valueIn(target.annotations, "raw-http") === true)
    return JSON.stringify({ __ow_query: query, __ow_body: asText() });

  const form = (text: string): string => JSON.stringify(Object.fromEntries(new URLSearchParams(text)));
  const json = isJsonType(type) ? checkedJson(body, maxDepth) : "";
  const merged = mergeObjectTexts(
    form(query),
    type === FORM ? form(body.toString()) : isObjectText(json) ? json : "{}",
  );
  const reserved = Object.keys(JSON.parse(merged)).find((key) => RESERVED.includes(key));
  if (reserved) throw new FwError("BAD_REQUEST", `A request may not set ${reserved}.`);
  refuseFinalParameters(target, () => merged);
  if (body.length === 0 || type === FORM || isObjectText(json)) return merged;
  return mergeObjectTexts(merged, withMember({}, "__ow_body", json || JSON.stringify(asText())));
}
