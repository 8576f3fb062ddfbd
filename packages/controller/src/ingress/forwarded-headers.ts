/** A request's headers as a function sees them. What they say of the caller is the platform's word, and never its own. */
import type { WebRequest } from "@fireworks/core";
import { changeHeaders, HOP_BY_HOP, type RequestHead } from "@fireworks/streams";
import type { FastifyRequest } from "fastify";
import { hasBody } from "../http/body.ts";
import { awaitsContinue, isUpgrade } from "../http/upgrades.ts";
import type { Keyring } from "../keyring.ts";
import type { Address } from "./address.ts";

/** Frameworks take a caller's address, scheme or host from these. WSGI spells a header with "_" and with "-" alike. */
const OF_PROXIES = /^(?:x[-_]forwarded[-_].*|forwarded|x[-_]real[-_]ip|x[-_]fw[-_](?:call|activation[-_]id)|host)$/;
/** Node's client would send any other method with an empty body in chunks. */
const USUALLY_WITHOUT_BODY = new Set(["GET", "HEAD", "DELETE", "OPTIONS", "TRACE"]);

/** An IPv4 caller of a server that listens on IPv6 has its address in that form. */
export const sourceIpOf = ({ ip = "" }: FastifyRequest): string => ip.replace(/^::ffff:(?=\d+\.)/, "");

function statements(request: FastifyRequest, prefix: string): Record<string, string> {
  const host = request.host || "localhost";
  return {
    host,
    "x-forwarded-for": sourceIpOf(request),
    "x-forwarded-proto": request.protocol,
    "x-forwarded-host": host,
    "x-forwarded-prefix": prefix,
  };
}

/** For a function that is called with an event or with parameters. */
export function eventHeaders(request: FastifyRequest, prefix: string, keyring: Keyring): WebRequest["headers"] {
  const headers: WebRequest["headers"] = {};
  for (const [name, value] of Object.entries(keyring.withoutKeys(request.headers))) {
    if (HOP_BY_HOP.has(name) || OF_PROXIES.test(name) || name === "expect") continue;
    headers[name] = Array.isArray(value) ? value.join(", ") : value;
  }
  return { ...headers, ...statements(request, prefix) };
}

/** The same in their own letter case, and each as often as it came. A REST API spells its own with capitals. */
export function rawEventHeaders(request: FastifyRequest, prefix: string, keyring: Keyring): string[] {
  const own = changeHeaders(request.raw.rawHeaders, (name, value) => {
    const isLeftOut = HOP_BY_HOP.has(name) || OF_PROXIES.test(name) || name === "expect" || keyring.holdsKey(value);
    return isLeftOut ? undefined : value;
  });
  const withCapitals = (name: string): string => name.replace(/\b[a-z]/g, (letter) => letter.toUpperCase());
  return [
    ...own,
    ...Object.entries(statements(request, prefix)).flatMap(([name, value]) => [withCapitals(name), value]),
  ];
}

/** For a web app. */
export function requestHead(
  request: FastifyRequest,
  { prefix, path, search }: Pick<Address, "prefix" | "path" | "search">,
  keyring: Keyring,
): RequestHead {
  const { raw, method } = request;
  const sequel = sequelOf(request);
  const own = changeHeaders(raw.rawHeaders, (name, value) => {
    const isOfNoUse = name === "expect" && sequel !== "body-if-wanted";
    // An upgrade's socket has left the parser, so whatever follows its head is no body.
    const isUnreadLength = name === "content-length" && sequel === "upgrade";
    const isLeftOut = HOP_BY_HOP.has(name) || OF_PROXIES.test(name) || isOfNoUse || isUnreadLength;
    return isLeftOut || keyring.holdsKey(value) ? undefined : value;
  });
  const headers = [...Object.entries(statements(request, prefix)).flat(), ...own];
  if (sequel === "upgrade") {
    headers.push("Connection", "Upgrade", "Upgrade", "websocket");
  } else if (raw.headers["transfer-encoding"]) {
    headers.push("Transfer-Encoding", "chunked");
  } else if (!raw.headers["content-length"] && !USUALLY_WITHOUT_BODY.has(method)) {
    headers.push("Content-Length", "0");
  }
  const isSecure = request.protocol === "https";
  return { method, target: path + search, headers, sequel, sourceIp: sourceIpOf(request), isSecure, prefix };
}

function sequelOf({ raw }: FastifyRequest): RequestHead["sequel"] {
  if (isUpgrade(raw)) return "upgrade";
  if (!hasBody(raw)) return "nothing";
  return awaitsContinue(raw) ? "body-if-wanted" : "body";
}
