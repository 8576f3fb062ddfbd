/** Checks AWS's Signature Version 4. A key's uuid is the access key id, and its secret the secret key. */

import { createHmac, hash, timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { unescape as decodePercents } from "node:querystring";
import type { Access } from "../access.ts";
import type { Keyring } from "../keyring.ts";
import { LambdaError } from "./lambda-error.ts";

const ALGORITHM = "AWS4-HMAC-SHA256";
const AUTHORIZATION =
  /^AWS4-HMAC-SHA256 +Credential=(?<keyId>[^/]+)\/(?<scope>\d{8}\/[^/]+\/[^/]+\/aws4_request), *SignedHeaders=(?<names>[^, ]+), *Signature=(?<signature>[0-9a-f]{64})$/;
const MOST_SKEW_MS = 5 * 60_000;
/** If they are sent they must be signed, since each changes what the request does. */
const MUST_BE_SIGNED = ["host", "x-amz-date", "x-amz-invocation-type", "x-amz-log-type", "x-amz-client-context"];

export interface Claim {
  access: Access;
  /** Throws unless the signature is right for this body. */
  verify(body: Buffer): void;
}

const refusal = (name: string, message: string): LambdaError => new LambdaError(403, name, message);
const invalid = (message: string): LambdaError => refusal("InvalidSignatureException", message);

/** Checks all that can be checked before the body has been read. */
export function readSignature(request: IncomingMessage, keyring: Keyring): Claim {
  const { headers } = request;
  if (!headers.authorization) throw refusal("MissingAuthenticationTokenException", "The request is not signed.");
  const { keyId, scope = "", names = "", signature = "" } = AUTHORIZATION.exec(headers.authorization)?.groups ?? {};
  if (!keyId) throw refusal("IncompleteSignatureException", `The Authorization header is no ${ALGORITHM} signature.`);
  const key = keyring.find(keyId);
  if (!key) throw refusal("UnrecognizedClientException", "The access key id is not that of any namespace's key.");

  const signed = names.split(";");
  const unsigned = MUST_BE_SIGNED.find((name) => headers[name] !== undefined && !signed.includes(name));
  if (unsigned) throw invalid(`The header ${unsigned} must be signed.`);
  const date = String(headers["x-amz-date"]);
  checkTime(date, scope);
  if (scope.split("/")[2] !== "lambda") throw invalid("The credential must be scoped to the service lambda.");

  return {
    access: key.access,
    verify(body) {
      const signingKey = scope.split("/").reduce(hmac, Buffer.from(`AWS4${key.secret}`));
      const isRight = canonicalRequests(request, signed, body).some((canonical) => {
        const text = [ALGORITHM, date, scope, hash("sha256", Buffer.from(canonical, "latin1"))].join("\n");
        return timingSafeEqual(hmac(signingKey, text), Buffer.from(signature, "hex"));
      });
      if (!isRight) throw invalid("The signature does not match the request. Check the secret key.");
    },
  };
}

function hmac(key: Buffer, text: string): Buffer {
  return createHmac("sha256", key).update(text).digest();
}

function checkTime(date: string, scope: string): void {
  const time = Date.parse(date.replace(/^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)Z$/, "$1-$2-$3T$4:$5:$6Z"));
  if (Number.isNaN(time) || !scope.startsWith(date.slice(0, 8))) {
    throw invalid("X-Amz-Date must be a time on the day of the credential's scope.");
  }
  // SDKs know these words, and correct their clocks by the Date header.
  if (time < Date.now() - MOST_SKEW_MS) throw invalid(`Signature expired: ${date} is more than 5 minutes ago.`);
  if (time > Date.now() + MOST_SKEW_MS)
    throw invalid(`Signature not yet current: ${date} is more than 5 minutes ahead.`);
}

const encode = (text: string): string =>
  encodeURIComponent(text.toWellFormed()).replace(
    /[!'()*]/g,
    (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`,
  );

/** AWS's SDKs encode a path and a query again, in order. Older versions of curl sign both as they are sent. */
function canonicalRequests(
  { method, url = "", headersDistinct }: IncomingMessage,
  signed: string[],
  body: Buffer,
): string[] {
  const [, path = "", query = ""] = /^([^?]*)\??(.*)$/s.exec(url) ?? [];
  const pairs = query
    .split("&")
    .filter(Boolean)
    .map((pair) => pair.split(/=(.*)/s, 2).map((part) => encode(decodePercents(part))))
    .map(([name, value = ""]) => `${name}\0${value}`);
  const sortedQuery = pairs.sort().join("&").replaceAll("\0", "=");
  const lines = signed.map((name) => {
    const values = (headersDistinct[name] ?? []).map((value) => value.trim().replace(/\s+/g, " "));
    return `${name}:${values.join(",")}\n`;
  });
  const rest = [lines.join(""), signed.join(";"), hash("sha256", body)];
  return [
    [method, path.split("/").map(encode).join("/"), sortedQuery, ...rest].join("\n"),
    [method, path, query, ...rest].join("\n"),
  ];
}
