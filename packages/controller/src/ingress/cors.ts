/** API Gateway's CORS, for the routes that ask for it. */
import { type Cors, matchRoute } from "@fireworks/core";
import type { FastifyRequest } from "fastify";
import type { Destination } from "./admission.ts";

type Headers = Record<string, string>;

/** The answer to a preflight request, which never has a key. Nothing if it is none, or if the function answers it. */
export function preflightHeaders(
  { method, headers }: FastifyRequest,
  { routes, place }: Destination,
): Headers | undefined {
  const asked = headers["access-control-request-method"];
  if (method !== "OPTIONS" || asked === undefined) return undefined;
  const cors = matchRoute(routes, asked, place.path)?.route.cors;
  if (!cors || matchRoute(routes, method, place.path)?.route.key.startsWith("OPTIONS ")) return undefined;
  const allowed = originHeaders(cors, headers.origin);
  if (!allowed["access-control-allow-origin"]) return allowed;
  // With credentials a browser takes no wildcard, so it is told what it has asked for.
  const methods = cors.methods.length === 0 || cors.methods.includes("*") ? asked : cors.methods.join(",");
  const names = cors.headers.includes("*") ? headers["access-control-request-headers"] : cors.headers.join(",");
  return {
    ...allowed,
    "access-control-allow-methods": methods,
    ...(names && { "access-control-allow-headers": names }),
    ...(cors.maxAge !== undefined && { "access-control-max-age": String(cors.maxAge) }),
  };
}

export function responseHeaders({ headers }: FastifyRequest, cors: Cors | undefined): Headers {
  if (!cors?.onResponses) return {};
  const exposed = cors.exposeHeaders.join(",");
  return { ...originHeaders(cors, headers.origin), ...(exposed && { "access-control-expose-headers": exposed }) };
}

function originHeaders({ origins, credentials }: Cors, origin: string | undefined): Headers {
  const withCredentials = credentials && { "access-control-allow-credentials": "true" };
  if (origins.includes("*")) return { "access-control-allow-origin": "*", ...withCredentials };
  const isAllowed = origin !== undefined && origins.some((pattern) => fits(origin, pattern));
  return { vary: "origin", ...(isAllowed && { "access-control-allow-origin": origin, ...withCredentials }) };
}

function fits(origin: string, pattern: string): boolean {
  const [start = "", ...rest] = pattern.split("*");
  if (rest.length === 0) return origin === pattern;
  return origin.startsWith(start) && origin.slice(start.length).endsWith(rest.join("*"));
}
