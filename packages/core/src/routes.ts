/** API Gateway's routes, such as `GET /orders/{id}`, and which of them a request takes. */
import { z } from "zod";
import { FwError } from "./errors.ts";

export const DEFAULT_ROUTE = "$default";
const ANY_METHOD = "ANY";
const METHODS = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", ANY_METHOD];
const PARAMETER = /^\{([\w.:-]+)(\+?)\}$/;
const LONGEST_ROUTE = 1024;

/** The payload of a REST API, or that of an HTTP API. */
export const EventVersion = z.enum(["v1", "v2"]);
export type EventVersion = z.infer<typeof EventVersion>;

/** Returns the route as API Gateway spells it. */
export function routeKeyOf(text: string): string {
  const refuse = (fault: string): FwError => new FwError("BAD_REQUEST", `The route "${text.slice(0, 200)}" ${fault}.`);
  if (text.length > LONGEST_ROUTE) throw refuse(`is longer than ${LONGEST_ROUTE} characters`);
  if (text.trim().toLowerCase() === DEFAULT_ROUTE) return DEFAULT_ROUTE;
  const [, given = "", path] = /^\s*(\S+)\s+(\S+)\s*$/.exec(text) ?? [];
  const method = given === "*" ? ANY_METHOD : given.toUpperCase();
  if (!path || !METHODS.includes(method))
    throw refuse(`must be $default, or a method and a path, as "GET /orders/{id}"`);
  const segments = path.split("/").filter(Boolean);
  for (const [index, segment] of segments.entries()) {
    const [, name, plus] = PARAMETER.exec(segment) ?? [];
    if (!name && /[{}?#]/.test(segment)) throw refuse(`has "${segment}", where a parameter must be a whole {name}`);
    if (plus && index < segments.length - 1) throw refuse(`has ${segment} before its end`);
  }
  return `${method} /${segments.join("/")}`;
}

const RouteKey = z.string().transform((text, context) => {
  try {
    return routeKeyOf(text);
  } catch (error) {
    context.addIssue({ code: "custom", message: (error as Error).message });
    return z.NEVER;
  }
});

const Words = z.array(z.string().regex(/^[!-~]{1,256}$/, "must be ASCII, with no space")).max(100);

export const Cors = z.strictObject({
  /** Each may have a `*`. */
  origins: Words,
  methods: Words.default([]),
  headers: Words.default([]),
  exposeHeaders: Words.default([]),
  credentials: z.boolean().default(false),
  maxAge: z.int().min(0).optional(),
  /** An HTTP API adds the headers to every response. A REST API answers only the preflight request. */
  onResponses: z.boolean().default(false),
});
export type Cors = z.infer<typeof Cors>;

export const Route = z.strictObject({
  key: RouteKey,
  /** In place of the function's own. */
  event: EventVersion.optional(),
  /** The routes that name the same API, in one namespace, are served together at its origin. */
  api: z.string().min(1).max(256).optional(),
  stage: z.string().max(128).optional(),
  /** In place of the function's own. */
  public: z.boolean().optional(),
  cors: Cors.optional(),
});
export type Route = z.infer<typeof Route>;

export interface RouteMatch {
  route: Route;
  /** Still percent-encoded. */
  parameters: Record<string, string>;
}

/** A path is compared as an app would read it, so that no other spelling of it slips past its route to a wider one. */
export function decodedSegment(segment: string): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    // A stray percent sign stands for itself.
    return segment;
  }
}

/** `rank` sorts the better match first: a whole one before a greedy one, then by segments, then a method before ANY. */
function fit(route: Route, method: string, segments: string[]): (RouteMatch & { rank: string }) | undefined {
  if (route.key === DEFAULT_ROUTE) return { route, parameters: {}, rank: "2" };
  const [wanted, path = ""] = route.key.split(" ");
  if (wanted !== method && wanted !== ANY_METHOD) return undefined;
  const methodRank = wanted === method ? "0" : "1";
  const parameters = new Map<string, string>();
  const matched = (rank: string) => ({ route, parameters: Object.fromEntries(parameters), rank: rank + methodRank });
  const patterns = path.split("/").filter(Boolean);
  let ranks = "";
  for (const [index, pattern] of patterns.entries()) {
    const [, name, plus] = PARAMETER.exec(pattern) ?? [];
    const segment = segments[index];
    if (name && plus) {
      // Only an HTTP API lets `/{proxy+}` take `/` too.
      if (segment === undefined && !(index === 0 && route.event !== "v1")) return undefined;
      parameters.set(name, segments.slice(index).join("/"));
      return matched(`1${ranks}c`);
    }
    if (segment === undefined || (!name && decodedSegment(segment) !== decodedSegment(pattern))) return undefined;
    if (name) parameters.set(name, segment);
    ranks += name ? "b" : "a";
  }
  return segments.length === patterns.length ? matched(`0${ranks}`) : undefined;
}

/** Of routes that match equally well, the last one wins. */
export function matchRoute<Candidate extends { route: Route }>(
  candidates: Candidate[],
  method: string,
  path: string,
): (Candidate & RouteMatch) | undefined {
  const segments = path.split("/").filter(Boolean);
  let best: (Candidate & RouteMatch & { rank: string }) | undefined;
  for (const candidate of candidates) {
    const found = fit(candidate.route, method, segments);
    if (found && (!best || found.rank <= best.rank)) best = { ...candidate, ...found };
  }
  return best;
}
