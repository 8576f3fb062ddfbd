/** Between function-URL (v2) events and plain HTTP messages. */
import { isUtf8 } from "node:buffer";
import type { Outcome } from "./call.ts";

/** These describe one connection, not the message. */
const HOP_BY_HOP = new Set(["connection", "keep-alive", "transfer-encoding", "upgrade", "expect"]);

interface UrlEvent {
  rawPath?: string;
  rawQueryString?: string;
  headers?: Record<string, string>;
  cookies?: string[];
  body?: string | null;
  isBase64Encoded?: boolean;
  requestContext?: { http?: { method?: string; sourceIp?: string } };
}

export interface HttpRequest {
  method: string;
  /** The path and the query. */
  target: string;
  headers: Record<string, string>;
  body: Buffer;
  sourceIp: string;
}

export interface HttpResponse {
  statusCode: number;
  headers: Iterable<[name: string, value: string]>;
  body: AsyncIterable<Uint8Array> | null;
}

export function toRequest(input: unknown): HttpRequest {
  const event: UrlEvent = Object(input);
  const { method = "GET", sourceIp = "127.0.0.1" } = event.requestContext?.http ?? {};
  const body = Buffer.from(event.body ?? "", event.isBase64Encoded ? "base64" : "utf8");
  const headers: Record<string, string> = { host: "localhost" };
  for (const [name, value] of Object.entries(event.headers ?? {})) {
    if (!HOP_BY_HOP.has(name.toLowerCase())) headers[name.toLowerCase()] = value;
  }
  if (event.cookies?.length) headers.cookie = event.cookies.join("; ");
  if (body.length > 0 || "content-length" in headers) headers["content-length"] = String(body.length);
  const target = (event.rawPath || "/") + (event.rawQueryString ? `?${event.rawQueryString}` : "");
  return {
    method,
    target: target.replace(/[^!-~]+/g, (text) => encodeURIComponent(text.toWellFormed())),
    headers,
    body,
    sourceIp,
  };
}

/** Stops reading at `maxBytes`, so that an endless stream is refused quickly. */
export async function toOutcome(response: HttpResponse, maxBytes: number): Promise<Outcome> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of response.body ?? []) {
    bytes += chunk.length;
    if (bytes > maxBytes) return { status: "too large" };
    chunks.push(chunk);
  }
  const headers: Record<string, string> = Object.create(null);
  const cookies: string[] = [];
  for (const [name, value] of response.headers) {
    if (name === "set-cookie") cookies.push(value);
    else if (!HOP_BY_HOP.has(name)) headers[name] = name in headers ? `${headers[name]}, ${value}` : value;
  }
  const content = Buffer.concat(chunks);
  // JSON spends six bytes on a control character, so data that is full of them goes as base64 too.
  const isBase64Encoded = !isUtf8(content) || content.includes(0);
  const body = content.toString(isBase64Encoded ? "base64" : "utf8");
  return { status: "success", value: { statusCode: response.statusCode, headers, cookies, body, isBase64Encoded } };
}
