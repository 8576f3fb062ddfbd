/** Finds what a request is for, by its address and any routes, and checks that it may call that. */
import {
  FwError,
  lineageOf,
  matchRoute,
  OPERATOR_NAMESPACE,
  type ResponseRules,
  type RouteMatch,
  type Style,
} from "@fireworks/core";
import type { FastifyRequest } from "fastify";
import type { CallContext } from "../calls/call-starter.ts";
import { resolveTarget, type Target } from "../calls/targets.ts";
import type { RouteClaim } from "../catalog.ts";
import { apiAtHost } from "../domains.ts";
import { unauthorized } from "../keyring.ts";
import type { Services } from "../services.ts";
import { type Address, addressOf, placeAtHost } from "./address.ts";

const RECORDED_PATH_CHARS = 2048;

/** Where a request leads, before its method is looked at. */
export interface Destination {
  place: Pick<Address, "prefix" | "path" | "search">;
  /** Absent at an API's origin, where the route names the function. */
  target: Target | undefined;
  caller: string;
  /** With none, the target takes every request. */
  routes: RouteClaim[];
}

/** A request that may call its target. */
export interface Admitted {
  place: Destination["place"];
  target: Target;
  match: RouteMatch | undefined;
  /** Whether it has the namespace's key. */
  isOwner: boolean;
  context: CallContext & { responseRules: ResponseRules };
}

export const styleOf = (target: Target): Style =>
  target.type === "function" ? target.action.release.report.style : "openwhisk";

const optionsOf = (target: Target) => (target.type === "function" ? target.action.definition.options : undefined);

export function destinationOf({ catalog, keyring }: Services, request: FastifyRequest): Destination {
  const ofApi = apiAtHost(catalog, request.headers.host);
  if (ofApi?.[0]) {
    return { place: placeAtHost(request.originalUrl), target: undefined, caller: ofApi[0].namespace, routes: ofApi };
  }
  const { namespace, name, ...place } = addressOf(catalog, request);
  const caller = namespace ?? keyring.identify(request.headers.authorization) ?? OPERATOR_NAMESPACE;
  const target = resolveTarget(catalog, caller, { namespace: caller, name });
  const all = optionsOf(target)?.routes ?? [];
  // A function that has a URL of its own beside its place in an API takes only that here.
  const own = all.filter(({ api }) => api === undefined);
  const routes = (own.length > 0 ? own : all).map((route) => ({ namespace: caller, name, route }));
  return { place, target, caller, routes };
}

export function admit({ catalog, keyring }: Services, request: FastifyRequest, destination: Destination): Admitted {
  const { method, headers } = request;
  const { place, caller, routes } = destination;
  const match = routes.length > 0 ? matchRoute(routes, method, place.path) : undefined;
  const target = destination.target ?? (match && resolveTarget(catalog, caller, match));
  if (!target || (routes.length > 0 && !match)) {
    throw new FwError("NOT_FOUND", `There is no route for ${method} ${place.path.slice(0, 200)}.`, {
      remedy: "`fw inspect NAME` shows a function's routes.",
    });
  }
  const options = optionsOf(target);
  const isOwner = keyring.identify(headers.authorization) === caller;
  // A binding's parameters are its owner's, so what is public elsewhere is not public through it.
  const isPublic = (match?.route.public ?? options?.public) && !target.binding;
  if (!isOwner && !isPublic) throw unauthorized(headers.authorization);

  const path = place.path.slice(0, RECORDED_PATH_CHARS);
  const query = options?.recordBodies ? place.search.slice(1) : undefined;
  const usualEvent = match ? "v2" : "url";
  const responseRules =
    styleOf(target) === "lambda" ? (match?.route.event ?? options?.event ?? usualEvent) : "openwhisk";
  const context = {
    caller,
    ...lineageOf(headers),
    http: { method, path, query },
    isHttpTraffic: true,
    responseRules,
  } as const;
  return { place, target, match, isOwner, context };
}
