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
import { mayCall, requireCall } from "../access.ts";
import type { CallContext } from "../calls/call-starter.ts";
import { askedNameOf, atVersion, resolveTarget, type Target, withoutVersion } from "../calls/targets.ts";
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
  /** Whether it has a key that may call the target. */
  isOwner: boolean;
  context: CallContext & { responseRules: ResponseRules };
}

export const styleOf = (target: Target): Style =>
  target.type === "function" ? target.action.release.report.style : "openwhisk";

const optionsOf = (target: Target) => (target.type === "function" ? target.action.definition.options : undefined);

export async function destinationOf({ catalog, keyring }: Services, request: FastifyRequest): Promise<Destination> {
  const ofApi = apiAtHost(catalog, request.headers.host);
  if (ofApi?.[0]) {
    return { place: placeAtHost(request.originalUrl), target: undefined, caller: ofApi[0].namespace, routes: ofApi };
  }
  const { namespace, name: asked, ...place } = addressOf(catalog, request);
  const access = keyring.identify(request.headers.authorization);
  const caller = namespace ?? access?.namespace ?? OPERATOR_NAMESPACE;
  const { name, version } = withoutVersion(catalog, { namespace: caller, name: asked });
  const live = resolveTarget(catalog, caller, { namespace: caller, name });
  if (version !== undefined) {
    // Only what is live is public, or shared. An older version may have been replaced because it was unsafe.
    if (access?.namespace !== caller || live.namespace !== caller) throw unauthorized(request.headers.authorization);
    requireCall(access, name, live);
  }
  const target = await atVersion(catalog, caller, live, version);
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
  const access = keyring.identify(headers.authorization);
  const ownAccess = access?.namespace === caller ? access : undefined;
  const { name } = askedNameOf(target);
  // A binding's parameters are its owner's, so what is public elsewhere is not public through it.
  const isPublic = (match?.route.public ?? options?.public) && !target.binding;
  if (!isPublic) {
    if (!ownAccess) throw unauthorized(headers.authorization);
    requireCall(ownAccess, name, target);
  }
  const isOwner = ownAccess !== undefined && mayCall(ownAccess, name, target);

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
