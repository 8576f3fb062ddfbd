import { z } from "zod";
import type { RouteScope } from "../access.ts";

/**
 * What a route says of itself, from which api/openapi.ts makes /openapi.json. It stands in the route's `config` and not
 * in its `schema`, so fastify checks nothing with it. Routes check their own input, after the key.
 */
export interface RouteDescription {
  summary: string;
  query?: z.ZodObject;
  body?: z.ZodType;
  scope: RouteScope;
  /**
   * How a key for one function may use it: if `:name` is that function, or with the route showing it only what is that
   * function's. Any other route refuses such a key.
   */
  forOneFunction?: "if named" | "filtered";
  /** For a route whose own path ends in a wildcard, the path that the document shows. */
  shownPath?: string;
  /** Whether other namespaces may use it on a shared package. Such a route checks their right itself. */
  isShared?: boolean;
}

declare module "fastify" {
  interface FastifyContextConfig extends Partial<RouteDescription> {}
}

export const ANY_JSON = z.unknown();

/** The options of a route with this description. */
export function described(
  scope: RouteScope,
  summary: string,
  details: Omit<RouteDescription, "scope" | "summary"> = {},
): { config: RouteDescription } {
  return { config: { scope, summary, ...details } };
}
