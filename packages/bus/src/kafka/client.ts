import { readFileSync } from "node:fs";
import { FwError, type KafkaSettings } from "@fireworks/core";
import kafkajs, { type ISocketFactory, type Kafka, type SASLOptions } from "kafkajs";
// @ts-expect-error kafkajs has no types for its internals.
import RequestQueue from "kafkajs/src/network/requestQueue/index.js";

export const REQUEST_MS = 5000;

// kafkajs 2.2.4 re-arms a 1 ms timer for ever, even with no request waiting. Mended here, and not by a patch file,
// so that the fix holds however the package was installed.
const scheduleCheck = RequestQueue.prototype.scheduleCheckPendingRequests;
RequestQueue.prototype.scheduleCheckPendingRequests = function (this: { pending: unknown[] }): void {
  if (this.pending.length > 0) scheduleCheck.call(this);
};

/** The client retries only enough to find a broker, since only its users know what is safe to repeat. */
export function createClient(
  { brokers, tls, sasl }: Omit<KafkaSettings, "prefix">,
  socketFactory?: ISocketFactory,
): Kafka {
  return new kafkajs.Kafka({
    clientId: "fireworks",
    brokers,
    ssl: tls && { ca: readPem(tls.ca), cert: readPem(tls.cert), key: readPem(tls.key) },
    sasl: sasl as SASLOptions | undefined,
    socketFactory,
    connectionTimeout: REQUEST_MS,
    authenticationTimeout: REQUEST_MS,
    requestTimeout: REQUEST_MS,
    // Enough to try each broker once.
    retry: { retries: brokers.length - 1, initialRetryTime: 20 },
    logLevel: kafkajs.logLevel.NOTHING,
  });
}

export function unreachable({ brokers }: KafkaSettings, cause: unknown): FwError {
  if (cause instanceof FwError) return cause;
  return new FwError(
    "SERVICE_UNREACHABLE",
    `Kafka (${brokers.join(", ")}) cannot be used: ${(cause as Error).message}`,
    { cause },
  );
}

function readPem(path: string | undefined): Buffer | undefined {
  try {
    return path === undefined ? undefined : readFileSync(path);
  } catch (cause) {
    throw new FwError("BAD_SETTING", `A TLS file for Kafka cannot be read: ${(cause as Error).message}`, { cause });
  }
}
