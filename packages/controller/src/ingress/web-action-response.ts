import { type ActivationRecord, FwError, isJsonObject, isJsonType, mediaTypeOf, parseExactJson } from "@fireworks/core";
import { JSON_TYPE } from "../http/replies.ts";
import { toWebResponse, type WebResponse } from "./web-response.ts";

const TYPES: Record<string, string> = {
  text: "text/plain; charset=utf-8",
  html: "text/html; charset=utf-8",
  svg: "image/svg+xml",
};
const BASE64 = /^(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$/;

const reply = (type: string, text: string): WebResponse => ({
  status: 200,
  headers: new Map([["content-type", [type]]]),
  body: Buffer.from(text),
});

const unfit = (message: string): FwError =>
  new FwError("BAD_REQUEST", message, { remedy: "See the activation's record." });

/** Turns a result into a response, as the URL's extension asks. An application's error is rendered in its place. */
export function renderWebAction(
  { status, result, failure }: ActivationRecord,
  extension: string,
  maxDepth: number,
): WebResponse {
  if (failure && status === "whisk internal error") throw FwError.fromFailure(failure);
  // Whoever calls has no key, and so is not shown what went wrong.
  if (status === "action developer error") throw unfit("There was an error processing your request.");
  const parsed = parseExactJson(result, "The JSON", maxDepth);
  const value = status === "success" ? parsed : (parsed as { error: unknown }).error;
  if (extension === "json") {
    if (!isJsonObject(value) && !Array.isArray(value)) throw unfit("There was an error processing your request.");
    return reply(JSON_TYPE, status === "success" ? result : JSON.stringify(value));
  }
  const fields = isJsonObject(value) ? value : status === "success" ? { body: value } : undefined;
  if (!fields) throw unfit("There was an error processing your request.");
  if (extension === "http") return renderHttp(fields, maxDepth);

  const content = fields.body ?? fields[extension];
  if (extension === "text" && content === undefined)
    throw new FwError("NOT_FOUND", 'The result has no "body" or "text".');
  if (extension !== "text" && typeof content !== "string")
    throw unfit(`The result has no text in "body" or "${extension}".`);
  return reply(TYPES[extension] ?? "", typeof content === "string" ? content : JSON.stringify(content));
}

function renderHttp({ statusCode, headers = {}, body }: Record<string, unknown>, maxDepth: number): WebResponse {
  const given = isJsonObject(headers) ? headers : {};
  const type = mediaTypeOf(
    Object.entries(given)
      .find(([name]) => name.toLowerCase() === "content-type")?.[1]
      ?.toString(),
  );
  const isEmpty = body === undefined || body === null || body === "";
  if (!isEmpty && typeof body !== "string" && type && !isJsonType(type))
    throw unfit(`A body of type ${type} must be text.`);
  const described = {
    statusCode: statusCode === undefined ? (isEmpty ? 204 : 200) : Number(JSON.parse(JSON.stringify(statusCode))),
    headers: typeof body === "string" && !isEmpty && !type ? { ...given, "content-type": TYPES.html } : headers,
    body,
    isBase64Encoded: (typeof body === "string" && isJsonType(type) && BASE64.test(body)) || undefined,
  };
  try {
    if (!Number.isInteger(described.statusCode)) throw new Error("Its statusCode is not a number.");
    return toWebResponse(JSON.stringify(described), "openwhisk", maxDepth);
  } catch (error) {
    throw unfit((error as Error).message);
  }
}
