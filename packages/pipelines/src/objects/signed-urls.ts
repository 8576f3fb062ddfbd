import { createHmac, timingSafeEqual } from "node:crypto";
import { GUEST_NETWORK } from "@fireworks/core";
import { type ObjectStore, URL_LIFE_SECONDS } from "./store.ts";

const sign = (apiKey: string, method: string, key: string, expires: number): string =>
  createHmac("sha256", apiKey).update(`${method} ${key} ${expires}`).digest("hex");

/** The platform's own folder. URLs are signed with the namespace's key, so the platform need not be asked for one. */
export function platformObjects({ url, key: apiKey }: { url: string; key: string }, namespace: string): ObjectStore {
  return {
    async url(method, key, from) {
      const expires = Math.floor(Date.now() / 1000) + URL_LIFE_SECONDS;
      const origin = from === "guest" ? `http://${GUEST_NETWORK.servicesAddress}` : url;
      return `${origin}/objects/${encodeURIComponent(namespace)}/${key}?expires=${expires}&signature=${sign(apiKey, method, key, expires)}`;
    },
  };
}

export function isSignedBy(
  apiKey: string,
  method: string,
  key: string,
  query: { expires?: unknown; signature?: unknown },
): boolean {
  const expires = Number(query.expires);
  const given = Buffer.from(String(query.signature));
  const right = Buffer.from(sign(apiKey, method, key, expires));
  return given.length === right.length && timingSafeEqual(given, right) && expires > Date.now() / 1000;
}
