/** The HTTP routes and schedules of a function in a serverless.yml. */
import { type Cors, DEFAULT_ROUTE, type Route } from "@fireworks/core";
import type { Feed } from "../triggers.ts";
import type { Field } from "./field.ts";
import { feedOf } from "./schedules.ts";
import { checkedCors, type Service, wordsIn } from "./service.ts";

/** What the framework allows for `cors: true`. */
const USUAL_HEADERS = [
  "Content-Type",
  "X-Amz-Date",
  "Authorization",
  "X-Api-Key",
  "X-Amz-Security-Token",
  "X-Amz-User-Agent",
  "X-Amzn-Trace-Id",
];
const PROXY_INTEGRATION = /^(?:lambda|aws)[-_]proxy$/i;

export interface ServerlessContext {
  service: Service;
  provider: Field;
  stackName: string;
  stage: string;
}

export function readEvents(
  context: ServerlessContext,
  key: string,
  own: Field,
): { routes: Route[]; schedules: Feed[] } {
  const routes: Route[] = [];
  const schedules: Feed[] = [];
  for (const event of own.get("events")?.items() ?? []) {
    const [type = ""] = event.isText ? [event.text()] : event.keys();
    if (type === "http") routes.push(...restRoute(context, key, event.require(type)));
    else if (type === "httpApi") routes.push(httpRoute(context, own, event.require(type)));
    else if (type === "schedule") schedules.push(...schedulesOf(key, event.require(type)));
    else context.service.passOver(`${type} events`, key);
  }
  const url = own.get("url");
  if (url && (url.isMapping || url.flag())) {
    const settings = url.isMapping ? url : undefined;
    routes.push(
      context.service.route(url, DEFAULT_ROUTE, settings?.has("authorizer") ?? false, {
        cors: httpCors(settings?.get("cors")),
      }),
    );
  }
  return { routes, schedules };
}

function schedulesOf(name: string, schedule: Field): Feed[] {
  const settings = schedule.isMapping ? schedule : undefined;
  if (settings?.get("enabled")?.flag() === false) return [];
  const reshaping = settings?.get("inputPath") ?? settings?.get("inputTransformer");
  if (reshaping) throw reshaping.mistake("A schedule's event cannot be reshaped here. Give it an `input`.");
  const expressions = (settings?.require("rate") ?? schedule).items();
  return expressions.map((expression) =>
    feedOf({ name, expression, timezone: settings?.get("timezone"), input: settings?.get("input") }),
  );
}

/** An event is `METHOD PATH`, or a mapping of the two. */
function routeText(event: Field): string {
  if (!event.isMapping) return event.text();
  const path = event.require("path").text();
  return path === "*" ? path : `${event.get("method")?.text() ?? "ANY"} ${path || "/"}`;
}

function restRoute({ service, provider, stackName, stage }: ServerlessContext, key: string, event: Field): Route[] {
  const settings = event.isMapping ? event : undefined;
  // The others map requests through templates of their own, or answer without waiting.
  if (
    !PROXY_INTEGRATION.test(settings?.get("integration")?.text() ?? "lambda-proxy") ||
    settings?.get("async")?.flag()
  ) {
    service.passOver("routes that are no proxy integration", key);
    return [];
  }
  const gateway = provider.get("apiGateway");
  const isPrivate = provider.get("endpointType")?.text().toUpperCase() === "PRIVATE";
  const hasPolicy = provider.has("resourcePolicy") || gateway?.has("resourcePolicy");
  const isGuarded = settings?.has("authorizer") || settings?.get("private")?.flag() || hasPolicy || isPrivate;
  const cors = restCors(settings?.get("cors"));
  return [
    service.route(event, routeText(event), isGuarded, { event: "v1", api: stackName.toLowerCase(), stage, cors }),
  ];
}

function httpRoute({ service, provider, stackName }: ServerlessContext, own: Field, event: Field): Route {
  const text = routeText(event);
  const payload = own.get("httpApi", "payload") ?? provider.get("httpApi", "payload");
  return service.route(event, text === "*" ? DEFAULT_ROUTE : text, event.isMapping && event.has("authorizer"), {
    event: payload?.text().startsWith("1") ? "v1" : "v2",
    api: `${stackName}-http`.toLowerCase(),
    cors: httpCors(provider.get("httpApi", "cors")),
  });
}

function restCors(cors: Field | undefined): Cors | undefined {
  if (!cors || (!cors.isMapping && !cors.flag())) return undefined;
  const settings = cors.isMapping ? cors : undefined;
  return checkedCors(cors, {
    origins: wordsIn(settings?.get("origins") ?? settings?.get("origin")) ?? ["*"],
    headers: wordsIn(settings?.get("headers")) ?? USUAL_HEADERS,
    methods: wordsIn(settings?.get("methods")),
    credentials: settings?.get("allowCredentials")?.flag(),
    maxAge: settings?.get("maxAge")?.integer(),
  });
}

function httpCors(cors: Field | undefined): Cors | undefined {
  if (!cors || (!cors.isMapping && !cors.flag())) return undefined;
  const settings = cors.isMapping ? cors : undefined;
  return checkedCors(cors, {
    origins: wordsIn(settings?.get("allowedOrigins")) ?? ["*"],
    headers: wordsIn(settings?.get("allowedHeaders")) ?? USUAL_HEADERS,
    methods: wordsIn(settings?.get("allowedMethods")),
    exposeHeaders: wordsIn(settings?.get("exposedResponseHeaders")),
    credentials: settings?.get("allowCredentials")?.flag(),
    maxAge: settings?.get("maxAge")?.integer(),
    onResponses: true,
  });
}
