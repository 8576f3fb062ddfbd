import { FwError } from "@fireworks/core";
import type { FastifyRequest } from "fastify";
import type { Catalog } from "../catalog.ts";
import { functionAtHost, isFunctionsHost } from "../domains.ts";

/** /fn/[~NAMESPACE/]NAME/PATH?QUERY. Both patterns allow a scheme and a host before the path, as a proxy may send. */
const UNDER_FN =
  /^(?:\w+:\/\/[^/]*)?(?<prefix>\/[^/]*\/(?:(?:~|%7[Ee])(?<namespace>[^/?]+)\/)?(?<name>[^/?]*))(?<path>[^?]*)(?<search>.*)$/s;
/** /PATH?QUERY, all of which is the function's. */
const AT_A_HOST = /^(?:\w+:\/\/[^/]*)?(?<path>[^?]*)(?<search>.*)$/s;

/** What a request's URL and Host ask for. */
export interface Address {
  name: string;
  /** Absent where the request's key decides it. */
  namespace: string | undefined;
  /** What stands before the function's own path. It is empty at an origin or a domain. */
  prefix: string;
  path: string;
  /** The query with its question mark, or nothing. */
  search: string;
}

/** The path and the query of a request to an origin or a domain. */
export function placeAtHost(url: string): Pick<Address, "prefix" | "path" | "search"> {
  const { path, search = "" } = AT_A_HOST.exec(url)?.groups ?? {};
  return { prefix: "", path: path || "/", search };
}

export function addressOf(catalog: Catalog, { originalUrl: url, headers }: FastifyRequest): Address {
  if (isFunctionsHost(catalog, headers.host)) {
    const { namespace, name } = functionAtHost(catalog, headers.host);
    return { namespace, name, ...placeAtHost(url) };
  }
  const { prefix = "", namespace, name = "", path, search = "" } = UNDER_FN.exec(url)?.groups ?? {};
  return { namespace: namespace && decoded(namespace), name: decoded(name), prefix, path: path || "/", search };
}

function decoded(name: string): string {
  try {
    return decodeURIComponent(name);
  } catch (cause) {
    throw new FwError("BAD_REQUEST", `"${name}" is not a name in percent-encoding.`, { cause });
  }
}
