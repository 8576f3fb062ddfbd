/** What a function of each style receives, for an HTTP request and for a call with plain JSON. */

import { z } from "zod";
import type { InputShape } from "./activation.ts";
import { FwError } from "./errors.ts";
import type { Style } from "./function-version.ts";
import { eventInSlices, eventOf, isText, type WebRequest } from "./gateway-events.ts";
import { giveWayNowAndThen } from "./give-way.ts";
import { checkedJson, isObjectText, mergeObjectTexts } from "./json-text.ts";
import { LIMITS, type Limits, MIB } from "./limits.ts";
import { FORM, isJsonType, mediaTypeOf } from "./media-types.ts";

export type InputLimits = Pick<Limits, "payloadBytes" | "jsonDepth">;

const LOOPBACK = "127.0.0.1";

/** What the request itself gives a function that is no web app, as the JSON text of an object. */
export async function inputOfRequest(style: Style, request: WebRequest, limits: InputLimits): Promise<string> {
  if (style === "lambda") return eventInSlices(request);
  return mergeObjectTexts(await formToJson(request.query), await bodyParameters(request, limits.jsonDepth));
}

/** `parameters` are the bound ones, as the JSON text of an object. `json` is checked JSON text, or "" for none. */
export function inputForJson(
  style: Style,
  parameters: string,
  json: string,
  limits: InputLimits,
  sourceIp = LOOPBACK,
): string {
  if (style === "http") {
    const method = json ? "POST" : "GET";
    const body = Buffer.from(json);
    const headers = { host: "localhost", ...(json && { "content-type": "application/json" }) };
    return withinLimit(eventOf({ method, path: "/", query: "", headers, body, sourceIp }), limits);
  }
  if (style === "lambda" && json && !isObjectText(json)) return json;
  return withinLimit(mergeObjectTexts(parameters, asParameters(json)), limits);
}

/** For an input that `inputForJson` makes with this style and these bound parameters. */
export const inputShapeOf = (style: Style, parameters: string): InputShape => ({
  isRequest: style === "http",
  boundChars: parameters.slice(1, -1).trim().length,
});

/** What `inputForJson` was given, so that a replay gets the bound parameters of its own time. */
export function callersJson(input: string, { isRequest, boundChars }: InputShape): string {
  if (isRequest) return JSON.parse(input).body ?? "";
  if (boundChars === 0 || !isObjectText(input)) return input;
  return `{${input.slice(1 + boundChars).replace(/^,/, "")}`;
}

/** The parts of a function-URL event that describe a request. */
const RequestSample = z.object({
  rawPath: z.string().startsWith("/"),
  rawQueryString: z.string().default(""),
  headers: z.record(z.string().toLowerCase(), z.string()).default({}),
  requestContext: z.object({ http: z.object({ method: z.string().toUpperCase() }) }).optional(),
  body: z.string().default(""),
  isBase64Encoded: z.boolean().default(false),
});

/** As `inputForJson`, except that a web app's sample may describe a whole request, and so reach any route. */
export function inputForSample(style: Style, parameters: string, sample: string, limits: InputLimits): string {
  const event = style === "http" ? RequestSample.safeParse(JSON.parse(sample)).data : undefined;
  if (!event) return inputForJson(style, parameters, sample === "{}" ? "" : sample, limits);
  const request: WebRequest = {
    method: event.requestContext?.http.method ?? (event.body ? "POST" : "GET"),
    path: event.rawPath,
    query: event.rawQueryString,
    headers: { host: "localhost", ...event.headers },
    body: Buffer.from(event.body, event.isBase64Encoded ? "base64" : "utf8"),
    sourceIp: LOOPBACK,
  };
  return withinLimit(eventOf(request), limits);
}

function withinLimit(input: string, limits: InputLimits): string {
  // Room for a body of the greatest size in base64, with its headers.
  const maxBytes = (limits.payloadBytes * 4) / 3 + MIB;
  if (Buffer.byteLength(input) <= maxBytes) return input;
  throw new FwError(
    "TOO_LARGE",
    `As JSON, with the bound parameters, the input is past ${Math.floor(maxBytes / MIB)} MB.`,
  );
}

function asParameters(json: string): string {
  if (json && !isObjectText(json)) throw new FwError("BAD_REQUEST", "The parameters must be a JSON object.");
  return json || "{}";
}

export async function formToJson(form: string): Promise<string> {
  const fields = form.split("&", LIMITS.formFields + 1);
  if (fields.length > LIMITS.formFields) throw new FwError("TOO_LARGE", `A form may have ${LIMITS.formFields} fields.`);
  const pairs: [string, string][] = [];
  for (const [index, field] of fields.entries()) {
    await giveWayNowAndThen(index, field);
    // Without the "&", a "?" at the start of the field would be taken for the start of a query.
    pairs.push(...new URLSearchParams(index === 0 ? field : `&${field}`));
  }
  return JSON.stringify(Object.fromEntries(pairs));
}

async function bodyParameters({ headers, body }: WebRequest, maxDepth: number): Promise<string> {
  if (body.length === 0) return "{}";
  const type = mediaTypeOf(headers["content-type"]);
  // `curl -d '{...}'` calls its JSON a form.
  const isUnlabelledJson = (type === FORM || type === "") && isObjectText(body.toString("utf8", 0, 64).trimStart());
  if (isJsonType(type) || isUnlabelledJson) return asParameters(await checkedJson(body, maxDepth));
  if (type === FORM) return formToJson(body.toString());
  return JSON.stringify({ __ow_body: body.toString(isText(type, body) ? "utf8" : "base64") });
}
