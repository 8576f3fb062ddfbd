import type { Style } from "./function-version.ts";

export function inputForJson(style: Style, parameters: string, json: string): string {
  if (style !== "http") return json || parameters;
  const http = { method: json ? "POST" : "GET", path: "/", protocol: "HTTP/1.1", sourceIp: "127.0.0.1" };
  return JSON.stringify({ version: "2.0", rawPath: "/", rawQueryString: "", headers: { host: "localhost" }, requestContext: { http }, body: json || undefined, isBase64Encoded: false });
}
