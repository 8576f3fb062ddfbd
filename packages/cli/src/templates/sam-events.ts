/** The HTTP routes and schedules of a function in a SAM template. */
import { type Cors, DEFAULT_ROUTE, type Route } from "@fireworks/core";
import type { Feed } from "../triggers.ts";
import type { Field } from "./field.ts";
import { feedOf } from "./schedules.ts";
import { checkedCors, type Service, wordsIn } from "./service.ts";

const KINDS_OF_API = {
  Api: { idProperty: "RestApiId", implicitId: "ServerlessRestApi", event: "v1" },
  HttpApi: { idProperty: "ApiId", implicitId: "ServerlessHttpApi", event: "v2" },
} as const;
/** An API's own definition may guard any of its routes, and so may a policy. */
const GUARDS_OF_ALL_ROUTES = ["DefinitionBody", "DefinitionUri", "Policy"];

export interface SamContext {
  service: Service;
  template: Field;
  stackName: string;
}

export function readEvents(
  context: SamContext,
  functionId: string,
  events: Field | undefined,
): { routes: Route[]; schedules: Feed[] } {
  const routes: Route[] = [];
  const schedules: Feed[] = [];
  for (const [name, event] of events?.entries() ?? []) {
    const type = event.require("Type").text();
    if (type === "Api" || type === "HttpApi") routes.push(routeOf(context, type, event));
    else if (type === "Schedule" || type === "ScheduleV2")
      schedules.push(...scheduleOf(name, event.require("Properties")));
    else context.service.passOver(`${type} events`, `${functionId}.${name}`);
  }
  return { routes, schedules };
}

function scheduleOf(name: string, properties: Field): Feed[] {
  if (properties.get("Enabled")?.flag() === false || properties.get("State")?.text() === "DISABLED") return [];
  const expression = properties.get("ScheduleExpression") ?? properties.require("Schedule");
  return [
    feedOf({
      name,
      expression,
      timezone: properties.get("ScheduleExpressionTimezone"),
      input: properties.get("Input"),
    }),
  ];
}

function routeOf({ service, template, stackName }: SamContext, kind: keyof typeof KINDS_OF_API, event: Field): Route {
  const { idProperty, implicitId, event: usualEvent } = KINDS_OF_API[kind];
  const properties = event.get("Properties");
  const reference = properties?.get(idProperty);
  const id = reference?.raw.missing ?? reference?.text() ?? implicitId;
  const declared = template.get("Resources", id, "Properties");
  const sources = [declared, template.get("Globals", kind)].filter((source) => source !== undefined);
  const setting = (...path: string[]): Field | undefined => sources.find((source) => source.get(...path))?.get(...path);

  const isUnknownApi = id !== implicitId && !template.get("Resources", id);
  const endpoint = setting("EndpointConfiguration");
  const isPrivate = (endpoint?.isMapping ? endpoint.get("Type") : endpoint)?.text() === "PRIVATE";
  const hasOtherGuard = sources.some((source) => GUARDS_OF_ALL_ROUTES.some((name) => source.has(name)));
  const isGuarded = isUnknownApi || isPrivate || hasOtherGuard || hasAuthorizer(properties?.get("Auth"), setting);

  const path =
    properties?.get("Path")?.text() ?? (kind === "HttpApi" ? DEFAULT_ROUTE : properties?.require("Path").text());
  const text = path === DEFAULT_ROUTE ? path : `${properties?.get("Method")?.text() ?? "ANY"} ${path ?? ""}`;
  const isOldPayload = properties?.get("PayloadFormatVersion")?.text().startsWith("1");
  const cors = kind === "Api" ? restCors(setting("Cors")) : httpCors(setting("CorsConfiguration"));
  const ownName = id === implicitId ? { Api: "", HttpApi: "-http" }[kind] : `-${id}`;
  const stage = kind === "Api" ? setting("StageName")?.text() : undefined;
  const details = {
    event: isOldPayload ? "v1" : usualEvent,
    api: (stackName + ownName).toLowerCase(),
    stage,
    cors,
  } as const;
  return service.route(properties ?? event, text, isGuarded, details);
}

/** `own` is the event's `Auth`, and `setting` reads the API's properties. */
function hasAuthorizer(own: Field | undefined, setting: (...path: string[]) => Field | undefined): boolean {
  const authorizer = own?.get("Authorizer") ?? setting("Auth", "DefaultAuthorizer");
  const needsApiKey = own?.get("ApiKeyRequired") ?? setting("Auth", "ApiKeyRequired");
  const hasPolicy = own?.has("ResourcePolicy") || setting("Auth", "ResourcePolicy") !== undefined;
  return (authorizer !== undefined && authorizer.text() !== "NONE") || needsApiKey?.flag() === true || hasPolicy;
}

function restCors(cors: Field | undefined): Cors | undefined {
  if (!cors) return undefined;
  if (cors.isText) return checkedCors(cors, { origins: wordsIn(cors) ?? [] });
  const [maxAge] = wordsIn(cors.get("MaxAge")) ?? [];
  return checkedCors(cors, {
    origins: wordsIn(cors.require("AllowOrigin")) ?? [],
    methods: wordsIn(cors.get("AllowMethods")),
    headers: wordsIn(cors.get("AllowHeaders")),
    credentials: cors.get("AllowCredentials")?.flag(),
    maxAge: maxAge === undefined ? undefined : Number(maxAge),
  });
}

/** An HTTP API's, or a function URL's. */
export function httpCors(cors: Field | undefined): Cors | undefined {
  if (!cors) return undefined;
  if (cors.isText)
    return cors.flag() ? checkedCors(cors, { origins: ["*"], headers: ["*"], onResponses: true }) : undefined;
  return checkedCors(cors, {
    origins: wordsIn(cors.isMapping ? cors.get("AllowOrigins") : cors) ?? [],
    onResponses: true,
    ...(cors.isMapping && {
      methods: wordsIn(cors.get("AllowMethods")),
      headers: wordsIn(cors.get("AllowHeaders")),
      exposeHeaders: wordsIn(cors.get("ExposeHeaders")),
      credentials: cors.get("AllowCredentials")?.flag(),
      maxAge: cors.get("MaxAge")?.integer(),
    }),
  });
}
