/** The events that Lambda's function URLs and API Gateway make of an HTTP request. */

import { isUtf8 } from "node:buffer";
import { randomUUID } from "node:crypto";
import { giveWay } from "./give-way.ts";
import { withMember } from "./json-text.ts";
import { FORM, isTextType, mediaTypeOf } from "./media-types.ts";
import { DEFAULT_ROUTE, decodedSegment, type EventVersion, type RouteMatch } from "./routes.ts";

export interface WebRequest {
  method: string;
  /** Still percent-encoded, and without /fn/NAME. */
  path: string;
  query: string;
  /** Lower-case names, and none of the platform's keys. */
  headers: Record<string, string | undefined>;
  body: Buffer;
  sourceIp: string;
  /** For a function that takes API Gateway's events. */
  gateway?: {
    version: EventVersion;
    match: RouteMatch | undefined;
    /** Names and values by turns, in their own letter case. */
    rawHeaders: string[];
  };
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it looks for
const CONTROL_CHARACTER = /[\0-\x08\x0b\x0e-\x1f]/;
const SLICE_CHARS = 2 ** 18;
const GREEDY_RESOURCE = "/{proxy+}";

export function isText(type: string, body: Buffer): boolean {
  return (type === "" || isTextType(type)) && isUtf8(body) && !CONTROL_CHARACTER.test(body.toString("latin1"));
}

const eventObjectOf = (request: WebRequest): object =>
  request.gateway?.version === "v1" ? restEvent(request, request.gateway) : httpEvent(request);

export const eventOf = (request: WebRequest): string => JSON.stringify(eventObjectOf(request));

/** As `eventOf`, and other callers are served while a long body is escaped. */
export async function eventInSlices(request: WebRequest): Promise<string> {
  if (request.body.length <= SLICE_CHARS) return eventOf(request);
  const { body, ...rest } = eventObjectOf(request) as { body: string };
  let escaped = "";
  for (let at = 0; at < body.length; at += SLICE_CHARS) {
    await giveWay();
    // A character that is cut in two becomes two escapes, which any JSON parser joins again.
    escaped += JSON.stringify(body.slice(at, at + SLICE_CHARS)).slice(1, -1);
  }
  return withMember(rest, "body", `"${escaped}"`);
}

function contextOf({ headers }: WebRequest): { shared: object; time: string; epoch: number } {
  const now = new Date();
  const [, day, month, year, clock] = now.toUTCString().split(" ");
  const domainName = headers.host ?? "localhost";
  const domainPrefix = domainName.split(/[.:]/, 1)[0];
  return {
    shared: { accountId: "anonymous", apiId: "fireworks", domainName, domainPrefix, requestId: randomUUID() },
    time: `${day}/${month}/${year}:${clock} +0000`,
    epoch: now.getTime(),
  };
}

/** Version 2.0, which function URLs and HTTP APIs send. */
function httpEvent(request: WebRequest): object {
  const { method, path, query, body, sourceIp } = request;
  const { route, parameters = {} } = request.gateway?.match ?? {};
  const routeKey = route?.key ?? DEFAULT_ROUTE;
  const headers = { ...request.headers };
  const isBase64Encoded = body.length > 0 && !isText(mediaTypeOf(headers["content-type"]), body);
  if (body.length > 0) headers["content-length"] = String(body.length);
  const { shared, time, epoch } = contextOf(request);
  return {
    version: "2.0",
    routeKey,
    rawPath: path,
    rawQueryString: query,
    cookies: headers.cookie?.split(/;\s*/).filter(Boolean),
    headers,
    queryStringParameters: tableOf(grouped(new URLSearchParams(query)), (values) => values.join(",")),
    pathParameters: tableOf(new Map(Object.entries(parameters)), decodedSegment),
    requestContext: {
      ...shared,
      http: { method, path, protocol: "HTTP/1.1", sourceIp, userAgent: headers["user-agent"] ?? "" },
      routeKey,
      stage: "$default",
      time,
      timeEpoch: epoch,
    },
    body: body.length > 0 ? body.toString(isBase64Encoded ? "base64" : "utf8") : undefined,
    isBase64Encoded,
  };
}

/** Version 1.0, which REST APIs send. What is absent is null, and of a name that repeats the last value counts. */
function restEvent(request: WebRequest, { match, rawHeaders }: NonNullable<WebRequest["gateway"]>): object {
  const { method, path, body, sourceIp } = request;
  const { resource, parameters } = resourceOf(path, match);
  const stage = match?.route.stage ?? "Prod";
  const names = rawHeaders.filter((_, at) => at % 2 === 0);
  const headers = grouped(names.map((name, index) => [name, rawHeaders[2 * index + 1] ?? ""]));
  const query = grouped(new URLSearchParams(request.query));
  const type = mediaTypeOf(request.headers["content-type"]);
  const isBase64Encoded = body.length > 0 && !isText(type === FORM || type.startsWith("multipart/") ? "" : type, body);
  const { shared, time, epoch } = contextOf(request);
  return {
    resource,
    path,
    httpMethod: method,
    headers: tableOf(headers, (values) => values.at(-1)),
    multiValueHeaders: tableOf(headers, (values) => values),
    queryStringParameters: tableOf(query, (values) => values.at(-1)) ?? null,
    multiValueQueryStringParameters: tableOf(query, (values) => values) ?? null,
    pathParameters: tableOf(new Map(Object.entries(parameters)), String) ?? null,
    stageVariables: null,
    requestContext: {
      ...shared,
      resourceId: "fireworks",
      resourcePath: resource,
      httpMethod: method,
      path,
      protocol: "HTTP/1.1",
      stage,
      requestTime: time,
      requestTimeEpoch: epoch,
      identity: { sourceIp, userAgent: request.headers["user-agent"] ?? null },
    },
    body: body.length > 0 ? body.toString(isBase64Encoded ? "base64" : "utf8") : null,
    isBase64Encoded,
  };
}

/** A REST API has no default route. What takes every path there is a greedy resource, with `/` beside it. */
function resourceOf(
  path: string,
  match: RouteMatch | undefined,
): Pick<RouteMatch, "parameters"> & { resource: string } {
  if (match && match.route.key !== DEFAULT_ROUTE) {
    return { resource: match.route.key.split(" ")[1] ?? "/", parameters: match.parameters };
  }
  if (path === "/") return { resource: "/", parameters: {} };
  return { resource: GREEDY_RESOURCE, parameters: { proxy: path.slice(1) } };
}

function grouped(pairs: Iterable<[string, string]>): Map<string, string[]> {
  const groups = new Map<string, string[]>();
  for (const [name, value] of pairs) {
    const values = groups.get(name) ?? [];
    values.push(value);
    groups.set(name, values);
  }
  return groups;
}

/** Nothing for an empty one. */
function tableOf<Value>(entries: Map<string, Value>, convert: (value: Value) => unknown): object | undefined {
  if (entries.size === 0) return undefined;
  return Object.fromEntries(entries.entries().map(([name, value]) => [name, convert(value)]));
}
