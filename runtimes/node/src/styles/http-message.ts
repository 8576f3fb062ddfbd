/** Between function-URL (v2) events and plain HTTP messages. */
import type { Head } from "./streams.ts";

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

export function headOf(response: HttpResponse): Head {
  const headers: Record<string, string> = Object.create(null);
  const cookies: string[] = [];
  for (const [name, value] of response.headers) {
    if (name === "set-cookie") cookies.push(value);
    else if (!HOP_BY_HOP.has(name)) headers[name] = name in headers ? `${headers[name]}, ${value}` : value;
  }
  return { statusCode: response.statusCode, headers, cookies };
}
