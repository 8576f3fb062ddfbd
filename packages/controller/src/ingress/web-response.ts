import { validateHeaderName, validateHeaderValue } from "node:http";
import {
  type ActivationRecord,
  describedResponse,
  FwError,
  isJsonObject,
  isTextType,
  KIB,
  LIMITS,
  mediaTypeOf,
  type ResponseRules,
  stringIn,
} from "@fireworks/core";
import { HOP_BY_HOP } from "@fireworks/streams";
import type { FastifyReply } from "fastify";
import { activationHeaders, JSON_TYPE } from "../http/replies.ts";
import { WIDENS_SCOPE } from "./prefix.ts";

export interface WebResponse {
  status: number;
  /** By lower-case name. */
  headers: Map<string, string[]>;
  body: Buffer;
}

const MAX_HEADER_BYTES = LIMITS.responseHeaderBytes;
/** JSON may spend six characters on one. */
const MAX_HEADER_JSON_CHARS = 6 * MAX_HEADER_BYTES;
const BASE64 = /^[A-Za-z0-9+/_\-\s]*={0,2}\s*$/;

/** A result with a `statusCode` describes the response. Any other is the body of a 200. */
export async function toWebResponse(result: string, rules: ResponseRules): Promise<WebResponse> {
  try {
    const value = await describedResponse(result, rules);
    if (!value) {
      // An HTTP API sends a text as it is, without the quotes of its JSON.
      const text = rules === "v2" ? (stringIn(result) ?? result) : result;
      return { status: 200, headers: new Map([["content-type", [JSON_TYPE]]]), body: Buffer.from(text) };
    }
    const headers = headersOf(value.fields);
    return { status: value.statusCode, headers, body: bodyOf(value.fields, rules, headers) };
  } catch (cause) {
    throw new FwError("FUNCTION_FAILED", `The function's response is not valid: ${(cause as Error).message}`, {
      remedy: "Return {statusCode, headers, body} with a status from 200 to 599 and plain text in headers.",
      cause,
    });
  }
}

/** Writes to the socket itself, since fastify would add a Content-Type that the function did not ask for. */
export function sendWebResponse(
  reply: FastifyReply,
  { status, headers, body }: WebResponse,
  record: ActivationRecord,
): FastifyReply {
  const declaredLength = headers.get("content-length")?.[0] ?? "";
  const hasNoBody = status === 204 || status === 304;
  const describesAbsentBody = reply.request.method === "HEAD" && body.length === 0 && /^\d+$/.test(declaredLength);
  const length = describesAbsentBody ? declaredLength : String(body.length);
  headers.set("content-length", hasNoBody ? [] : [length]);
  for (const [name, value] of Object.entries(activationHeaders(record))) {
    headers.set(name, name === "server-timing" ? [value, ...(headers.get(name) ?? [])] : [value]);
  }
  reply.hijack();
  reply.raw.writeHead(status, [...headers].flat()).end(hasNoBody ? undefined : body);
  return reply;
}

/** They take the place of the function's own, except for Vary, which is a list. */
export function addHeaders(headers: WebResponse["headers"], added: Record<string, string>): void {
  for (const [name, value] of Object.entries(added)) {
    headers.set(name, name === "vary" ? [...(headers.get(name) ?? []), value] : [value]);
  }
}

/** Parses the text of one of a response's fields of headers. Gives null if there is none. */
export function parseHeaders(text = "null"): unknown {
  if (text.length > MAX_HEADER_JSON_CHARS) throw headersTooLarge();
  return JSON.parse(text);
}

const headersTooLarge = (): Error => new Error(`its headers are larger than ${MAX_HEADER_BYTES / KIB} KB.`);

function headersOf(fields: Map<string, string>): Map<string, string[]> {
  const headers = parseHeaders(fields.get("headers"));
  const multiValueHeaders = parseHeaders(fields.get("multiValueHeaders"));
  const cookies = parseHeaders(fields.get("cookies"));
  const all = new Map<string, string[]>();
  let bytes = 0;
  for (const group of [multiValueHeaders ?? {}, headers ?? {}, { "set-cookie": cookies }]) {
    if (!isJsonObject(group)) throw new Error("headers must be an object.");
    for (const [name, given] of Object.entries(group)) {
      const earlier = all.get(name.toLowerCase()) ?? [];
      const values = headerValues(name, given).filter((value) => !earlier.includes(value));
      for (const value of values) bytes += name.length + value.length;
      if (bytes > MAX_HEADER_BYTES) throw headersTooLarge();
      if (values.length > 0) all.set(name.toLowerCase(), earlier.concat(values));
    }
  }
  for (const name of [...HOP_BY_HOP, WIDENS_SCOPE]) all.delete(name);
  return all;
}

function headerValues(name: string, given: unknown): string[] {
  validateHeaderName(name);
  const values = [given].flat().filter((value) => value !== undefined && value !== null);
  return values.map((value) => {
    if (typeof value === "object") throw new Error(`the header ${name} must be text, a number, or a list of those.`);
    validateHeaderValue(name, String(value));
    return String(value);
  });
}

export const isEmptyBody = (json: string): boolean => json === "null" || json === '""';

/** Also gives the body a Content-Type if the function named none. */
function bodyOf(fields: Map<string, string>, rules: ResponseRules, headers: Map<string, string[]>): Buffer {
  const bodyJson = fields.get("body") ?? "null";
  if (isEmptyBody(bodyJson)) return Buffer.alloc(0);
  const body = stringIn(bodyJson);
  const isBase64Encoded = fields.get("isBase64Encoded");
  const type = mediaTypeOf(headers.get("content-type")?.[0]);
  const setDefaultType = (fallback: string): void => {
    if (!type) headers.set("content-type", [rules === "v1" ? JSON_TYPE : fallback]);
  };

  if (body === undefined) {
    setDefaultType(JSON_TYPE);
    return Buffer.from(bodyJson);
  }
  if (isBase64Encoded === "true") {
    if (!BASE64.test(body)) throw new Error("isBase64Encoded is set, but the body is not base64.");
    setDefaultType("application/octet-stream");
    return Buffer.from(body, "base64");
  }
  // OpenWhisk has no flag for it: there, a binary content type means base64.
  const impliesBase64 = rules === "openwhisk" && isBase64Encoded === undefined && type !== "" && !isTextType(type);
  if (impliesBase64 && BASE64.test(body)) return Buffer.from(body, "base64");
  const looksLikeJson = /^\s*[[{"]/.test(body);
  const textType = rules === "openwhisk" ? "text/html" : "text/plain";
  setDefaultType(looksLikeJson ? JSON_TYPE : `${textType}; charset=utf-8`);
  return Buffer.from(body);
}
