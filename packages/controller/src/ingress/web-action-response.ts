import { type ActivationRecord, FwError, isJsonObject, isJsonType, mediaTypeOf, parseExactJson } from "@fireworks/core";
import { JSON_TYPE } from "../http/replies.ts";
import { toWebResponse, type WebResponse } from "./web-response.ts";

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
export function renderWebAction(
  { status, result, failure }: ActivationRecord,
  extension: string,
  maxDepth: number,
): WebResponse {
  if (failure && status === "whisk internal error") throw FwError.fromFailure(failure);
  // Whoever calls has no key, and so is not shown what went wrong.
  if (status === "action developer error") throw badResult(NO_DETAILS);
  const parsed = parseExactJson(result, "The JSON", maxDepth);
  const value = status === "success" ? parsed : (parsed as { error: unknown }).error;
  if (extension === "json") {
    if (!isJsonObject(value) && !Array.isArray(value)) throw badResult(NO_DETAILS);
    return textResponse(JSON_TYPE, status === "success" ? result : JSON.stringify(value));
  }
  if (!isJsonObject(value) && status !== "success") throw badResult(NO_DETAILS);
  const fields = isJsonObject(value) ? value : { body: value };
  if (extension === "http") return renderHttp(fields, maxDepth);

  const content = fields.body ?? fields[extension];
  if (extension === "text" && content === undefined) {
    throw new FwError("NOT_FOUND", 'The result has no "body" or "text".');
  }
  if (extension !== "text" && typeof content !== "string") {
    throw badResult(`The result has no text in "body" or "${extension}".`);
  }
  return textResponse(TYPES[extension] ?? "", typeof content === "string" ? content : JSON.stringify(content));
}

function renderHttp({ statusCode, headers = {}, body }: Record<string, unknown>, maxDepth: number): WebResponse {
  const given = isJsonObject(headers) ? headers : {};
  const typeHeader = Object.entries(given).find(([name]) => name.toLowerCase() === "content-type");
  const type = mediaTypeOf(typeHeader?.[1]?.toString());
  const isEmpty = body === undefined || body === null || body === "";
  if (!isEmpty && typeof body !== "string" && type && !isJsonType(type)) {
    throw badResult(`A body of type ${type} must be text.`);
  }
  const usualStatus = isEmpty ? 204 : 200;
  const response = {
    // Exact parsing has left a number such as 200.0 opaque, and a round trip through JSON gives its value.
    statusCode: statusCode === undefined ? usualStatus : Number(JSON.parse(JSON.stringify(statusCode))),
    headers: typeof body === "string" && !isEmpty && !type ? { ...given, "content-type": TYPES.html } : headers,
    body,
    isBase64Encoded: (typeof body === "string" && isJsonType(type) && BASE64.test(body)) || undefined,
  };
  try {
    if (!Number.isInteger(response.statusCode)) throw new Error("Its statusCode is not a number.");
    return toWebResponse(JSON.stringify(response), "openwhisk", maxDepth);
  } catch (error) {
    throw badResult((error as Error).message);
  }
}
