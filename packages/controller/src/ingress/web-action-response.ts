import {
  type ActivationRecord,
  among,
  FwError,
  isJsonObject,
  isJsonType,
  isObjectText,
  mediaTypeOf,
  membersOf,
  stringIn,
  withMember,
} from "@fireworks/core";
import { JSON_TYPE } from "../http/replies.ts";
import { isEmptyBody, parseHeaders, toWebResponse, type WebResponse } from "./web-response.ts";

const TYPES: Record<string, string> = {
  text: "text/plain; charset=utf-8",
  html: "text/html; charset=utf-8",
  svg: "image/svg+xml",
};
const BASE64 = /^(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$/;

const NO_DETAILS = "There was an error processing your request.";

const textResponse = (type: string, text: string): WebResponse => ({
  status: 200,
  headers: new Map([["content-type", [type]]]),
  body: Buffer.from(text),
});

const badResult = (message: string): FwError =>
  new FwError("BAD_REQUEST", message, { remedy: "See the activation's record." });

/** Turns a result into a response, as the URL's extension asks. An application's error is rendered in its place. */
export async function renderWebAction(
  { status, result, failure }: ActivationRecord,
  extension: string,
): Promise<WebResponse> {
  if (failure && status === "whisk internal error") throw FwError.fromFailure(failure);
  // Whoever calls has no key, and so is not shown what went wrong.
  if (status === "action developer error") throw badResult(NO_DETAILS);
  const json = status === "success" ? result : ((await membersOf(result, among("error"))).get("error") ?? "null");
  if (extension === "json") {
    if (!isObjectText(json) && !json.startsWith("[")) throw badResult(NO_DETAILS);
    return textResponse(JSON_TYPE, json);
  }
  if (!isObjectText(json) && status !== "success") throw badResult(NO_DETAILS);
  const fields = isObjectText(json)
    ? await membersOf(json, among("statusCode", "headers", "body", extension))
    : new Map([["body", json]]);
  if (extension !== "http") return renderText(fields, extension);
  try {
    return await renderHttp(fields);
  } catch (error) {
    throw badResult((error as Error).message);
  }
}

function renderText(fields: Map<string, string>, extension: string): WebResponse {
  const body = fields.get("body") ?? "null";
  const json = body === "null" ? fields.get(extension) : body;
  const text = stringIn(json);
  if (extension !== "text" && text === undefined) {
    throw badResult(`The result has no text in "body" or "${extension}".`);
  }
  if (json === undefined) throw new FwError("NOT_FOUND", 'The result has no "body" or "text".');
  return textResponse(TYPES[extension] ?? "", text ?? json);
}

async function renderHttp(fields: Map<string, string>): Promise<WebResponse> {
  const headers = parseHeaders(fields.get("headers"));
  const given = isJsonObject(headers) ? headers : {};
  const typeHeader = Object.entries(given).find(([name]) => name.toLowerCase() === "content-type");
  const type = mediaTypeOf(typeHeader?.[1]?.toString());
  const body = fields.get("body") ?? "null";
  const text = stringIn(body);
  if (!isEmptyBody(body) && text === undefined && type && !isJsonType(type)) {
    throw new Error(`A body of type ${type} must be text.`);
  }
  const status = fields.get("statusCode") ?? (isEmptyBody(body) ? "204" : "200");
  const head = {
    statusCode: Number(stringIn(status) ?? status),
    headers: text && !type ? { ...given, "content-type": TYPES.html } : headers,
    isBase64Encoded: (text !== undefined && isJsonType(type) && BASE64.test(text)) || undefined,
  };
  if (!Number.isInteger(head.statusCode)) throw new Error("Its statusCode is not a number.");
  return toWebResponse(withMember(head, "body", body), "openwhisk");
}
