import { openAsBlob } from "node:fs";
import { FwError } from "@fireworks/core";

const TRANSFER_MS = 3_600_000;
/** Longer than a call may wait and run. */
export const URL_LIFE_SECONDS = 3 * 3600;

export type Method = "GET" | "PUT" | "DELETE";

/** Whoever has one of its URLs may do that one thing, so a worker needs no credentials. Keys are `RUN/NAME`. */
export interface ObjectStore {
  url(method: Method, key: string, from: "here" | "guest"): Promise<string>;
}

async function transfer(store: ObjectStore, method: Method, key: string, init: RequestInit = {}): Promise<Response> {
  const url = await store.url(method, key, "here");
  const fail = (cause: string): FwError =>
    new FwError("SERVICE_UNREACHABLE", `The object store at ${new URL(url).origin} failed a ${method}: ${cause}`, {
      remedy: "Check it, and run the same command again to resume.",
    });
  const reply = await fetch(url, { method, signal: AbortSignal.timeout(TRANSFER_MS), ...init }).catch((error) =>
    Promise.reject(fail(error.cause?.message ?? error.message)),
  );
  if (reply.ok || (reply.status === 404 && method !== "PUT")) return reply;
  throw fail(`${reply.status} ${(await reply.text()).slice(0, 300)}`);
}

export async function exists(store: ObjectStore, key: string): Promise<boolean> {
  const reply = await transfer(store, "GET", key, { headers: { range: "bytes=0-0" } });
  await reply.body?.cancel();
  return reply.ok;
}

export async function upload(store: ObjectStore, key: string, path: string): Promise<void> {
  await (await transfer(store, "PUT", key, { body: await openAsBlob(path) })).text();
}

export async function download(store: ObjectStore, key: string): Promise<Buffer> {
  const reply = await transfer(store, "GET", key);
  if (!reply.ok) {
    throw new FwError("NOT_FOUND", `The object ${key} has gone.`, { remedy: "Run the same command again." });
  }
  return Buffer.from(await reply.arrayBuffer());
}

export async function remove(store: ObjectStore, key: string): Promise<void> {
  await (await transfer(store, "DELETE", key)).text();
}
