import { createHash, timingSafeEqual } from "node:crypto";
import {
  among,
  checkedJson,
  FORM,
  FwError,
  formToJson,
  isJsonType,
  isObjectText,
  isTextType,
  lineageOf,
  mediaTypeOf,
  membersOf,
  mergeObjectTexts,
  stringifyOutline,
  withMember,
} from "@fireworks/core";
import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { mayCall } from "../access.ts";
import { fromJson } from "../calls/call-starter.ts";
import { askedNameOf, refuseFinalParameters, resolveTarget, type Target } from "../calls/targets.ts";
import { waitForRecord } from "../calls/wait-for-record.ts";
import { valueIn } from "../entities/schemas.ts";
import { readBody } from "../http/body.ts";
import { ANY_JSON, described } from "../http/route-description.ts";
import { METHODS } from "../http/server.ts";
import { unauthorized } from "../keyring.ts";
import type { Services } from "../services.ts";
import { renderWebAction } from "./web-action-response.ts";
import { sendWebResponse } from "./web-response.ts";

const WEB_URL =
  /\/api\/v1\/web\/(?<space>[^/?]+)\/(?<parent>[^/?]+)\/(?<name>[^/?]+?)(?:\.(?<extension>json|text|html|svg|http))?(?<path>\/[^?]*)?(?:\?(?<query>.*))?$/s;
const RESERVED = ["method", "headers", "path", "user", "query", "body"].map((name) => `__ow_${name}`);
const USUAL_HEADERS = "Authorization, Origin, X-Requested-With, Content-Type, Accept, User-Agent";

/** OpenWhisk's web actions: `/api/v1/web/NAMESPACE/PACKAGE/NAME[.EXTENSION][/PATH]`, with no key. */
export function addWebActions(
  server: FastifyInstance,
  { catalog, keyring, callStarter, blockingMs, limits }: Services,
): void {
  /** An action that is not exported gets the same answer as one that is missing, so that strangers learn no names. */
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
    } = WEB_URL.exec(request.url)?.groups ?? {};
    const caller = decodeURIComponent(space);
    const target = exported(caller, decodeURIComponent(parent === "default" ? name : `${parent}/${name}`));
    const ownsOptions = valueIn(target.annotations, "web-custom-options") === true;
    const cors = ownsOptions ? {} : corsHeaders(request);
    reply.headers(cors);
    if (request.method === "OPTIONS" && !ownsOptions) return reply.send();

    const access = keyring.identify(request.headers.authorization);
    // A function may trust `__ow_user`, so a key that could not call it by the API does not count.
    const user = access && mayCall(access, askedNameOf(target).name, target) ? access.namespace : undefined;
    if (request.method !== "OPTIONS") {
      checkAuthority(request, valueIn(target.annotations, "require-whisk-auth"), user === caller);
    }
    const headers = keyring.withoutKeys(request.headers);
    const facts = {
      __ow_method: request.method.toLowerCase(),
      __ow_headers: headers,
      __ow_path: path,
      __ow_user: user,
    };
    const body = await readBody(request, limits.payloadBytes, caller);
    const given = await argumentsOf(target, query, body, mediaTypeOf(headers["content-type"]), limits.jsonDepth);

    const json = mergeObjectTexts(given, JSON.stringify(facts));
    const activation = callStarter.start(target, fromJson(json, request.ip), { caller, ...lineageOf(headers) });
    await activation.accepted;
    const identity = { "x-openwhisk-activation-id": activation.id };
    reply.headers(identity);
    const record = await waitForRecord(activation, blockingMs);
    if (!record) {
      const notReady = { code: request.id, error: "The response is not ready yet.", activationId: activation.id };
      return reply.code(202).send(notReady);
    }
    const response = await renderWebAction(record, extension);
    for (const [header, value] of Object.entries({ ...cors, ...identity })) {
      if (!response.headers.has(header)) response.headers.set(header, [value]);
    }
    return sendWebResponse(reply, response, record);
  }

  const shownPath = "/api/v1/web/:namespace/:package/:name";
  const options = described("none", "Call a web action", { shownPath, body: ANY_JSON });
  server.route({ method: METHODS, url: "/api/v1/web/*", handler, ...options });
}

function corsHeaders({ headers }: FastifyRequest): Record<string, string> {
  return {
    "access-control-allow-origin": "*",
    "access-control-allow-methods": METHODS.join(", "),
    "access-control-allow-headers": headers["access-control-request-headers"] ?? USUAL_HEADERS,
  };
}

/** `required` is the annotation require-whisk-auth: true asks for the namespace's key, and any other value is a secret. */
function checkAuthority({ headers }: FastifyRequest, required: unknown, hasKey: boolean): void {
  if (required === undefined || required === null || required === false) return;
  const given = headers["x-require-whisk-auth"];
  const isAllowed = required === true ? hasKey : isSecret(given, required);
  if (!isAllowed) throw unauthorized(headers.authorization ?? given?.toString());
}

function isSecret(given: unknown, secret: unknown): boolean {
  if (typeof given !== "string") return false;
  const secretText = typeof secret === "string" ? secret : stringifyOutline(secret);
  // A comparison in constant time needs equal lengths, which digests have.
  const digest = (text: string): Buffer => createHash("sha256").update(text).digest();
  return timingSafeEqual(digest(given), digest(secretText));
}

/** The parameters that a request brings, as the JSON text of an object. */
async function argumentsOf(
  target: Target,
  query: string,
  body: Buffer,
  type: string,
  maxDepth: number,
): Promise<string> {
  if (valueIn(target.annotations, "raw-http") === true) {
    return JSON.stringify({ __ow_query: query, __ow_body: bodyAsText(body, type) });
  }

  const json = isJsonType(type) ? await checkedJson(body, maxDepth) : "";
  let fromBody: string | undefined;
  if (type === FORM) fromBody = await formToJson(body.toString());
  else if (isObjectText(json)) fromBody = json;
  const merged = mergeObjectTexts(await formToJson(query), fromBody ?? "{}");
  const [reserved] = (await membersOf(merged, among(...RESERVED))).keys();
  if (reserved) throw new FwError("BAD_REQUEST", `A request may not set ${reserved}.`);
  await refuseFinalParameters(target, merged);
  if (body.length === 0 || fromBody !== undefined) return merged;
  return mergeObjectTexts(merged, withMember({}, "__ow_body", json || JSON.stringify(bodyAsText(body, type))));
}

/** As in OpenWhisk, JSON counts as binary here, and so comes in base64. */
function bodyAsText(body: Buffer, type: string): string {
  const isText = type === "" || type === FORM || (isTextType(type) && !isJsonType(type));
  return body.toString(isText ? "utf8" : "base64");
}
