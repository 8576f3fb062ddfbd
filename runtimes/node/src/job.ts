import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import { text } from "node:stream/consumers";
import type { GUEST_NETWORK } from "@fireworks/core";

const MMDS: (typeof GUEST_NETWORK)["mmdsAddress"] = "169.254.77.1";
const REPLY_MS = 30_000;

async function ask(method: string, path: string, headers: Record<string, string>): Promise<string> {
  const options = {
    host: MMDS,
    method,
    path,
    headers: { ...headers, "Content-Length": 0 },
    agent: false,
    signal: AbortSignal.timeout(REPLY_MS),
  };
  const [reply] = (await once(request(options).end(), "response")) as [IncomingMessage];
  const body = await text(reply);
  if (reply.statusCode === 200) return body;
  throw new Error(`MMDS answered ${reply.statusCode}.`);
}

/** This member's `{id, rank, size, peers}`, from MMDS. */
export async function job(): Promise<unknown> {
  if (!process.env.FW_JOB) throw new Error("This call is no member of a job. `fw burst` starts one.");
  const token = await ask("PUT", "/latest/api/token", { "X-metadata-token-ttl-seconds": "60" });
  return JSON.parse(await ask("GET", "/job", { "X-metadata-token": token, Accept: "application/json" }));
}
