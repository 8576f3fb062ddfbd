/**
 * Every function has an origin, whose host is one label under FW_DOMAIN, so that one wildcard record and one wildcard
 * certificate cover them all. Each label has "--" in it, and so no other host under that domain is ever a function's.
 */
import { hash } from "node:crypto";
import { type FullName, pathOf } from "./entities/schemas.ts";

const SEPARATOR = "--";
const LONGEST_LABEL = 63;
const PLAIN = /^[a-z0-9]+(?:-[a-z0-9]+)*$/;
const DIGEST_CHARS = 24;
const LONGEST_HINT = 32;

/**
 * NAME--NAMESPACE, where both can stand in a host name as they are. Any other name gets a hint and a digest, with two
 * separators, so that it can equal no label of the first form. Browsers would read a label that starts "xn--" as Punycode.
 */
export function originLabel({ namespace, name }: FullName): string {
  const plain = name + SEPARATOR + namespace;
  if (PLAIN.test(name) && PLAIN.test(namespace) && name !== "xn" && plain.length <= LONGEST_LABEL) return plain;
  const words =
    name
      .toLowerCase()
      .slice(0, LONGEST_HINT)
      .match(/[a-z0-9]+/g) ?? [];
  const hint = words.join("-").replace(/^(?:xn)?$/, "f");
  return [hint, "h", hash("sha256", pathOf({ namespace, name })).slice(0, DIGEST_CHARS)].join(SEPARATOR);
}

/** NAME--api--NAMESPACE, for the functions that share an API's routes. No function's name has a colon. */
export function apiLabel({ namespace, name }: FullName): string {
  const plain = [name, "api", namespace].join(SEPARATOR);
  const isPlain = PLAIN.test(name) && PLAIN.test(namespace) && name !== "xn" && plain.length <= LONGEST_LABEL;
  return isPlain ? plain : originLabel({ namespace, name: `${name}:api` });
}

/** The label, if `hostName` has the form of an origin's. Both names are in lower case. */
export function labelIn(hostName: string, domain: string): string | undefined {
  if (!hostName.endsWith(`.${domain}`)) return undefined;
  const label = hostName.slice(0, -domain.length - 1);
  return label.includes(SEPARATOR) && !label.includes(".") ? label : undefined;
}
