import type { IncomingMessage } from "node:http";
import { finished } from "node:stream/promises";
import { FwError, KIB, MIB } from "@fireworks/core";

const DISCARD_MS = 2000;

/** Closing a connection in mid-upload resets it, and the client would see that instead of the reply. */
export async function discardBody(request: IncomingMessage): Promise<void> {
  if (request.complete) return;
  await finished(request.resume(), { signal: AbortSignal.timeout(DISCARD_MS) }).catch(() => {});
}

/** Past the limit it refuses at once, and the rest is read and dropped so that the client gets to see the refusal. */
export function readBody(request: IncomingMessage, limitBytes: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let bytes = 0;
    function refuse(): void {
      request.off("data", collect).resume();
      chunks.length = 0;
      const limit = limitBytes < MIB ? `${limitBytes / KIB} KB` : `${Math.floor(limitBytes / MIB)} MB`;
      reject(new FwError("TOO_LARGE", `The body is larger than ${limit}.`));
    }
    function collect(chunk: Buffer): void {
      bytes += chunk.length;
      if (bytes > limitBytes) refuse();
      else chunks.push(chunk);
    }
    request.on("data", collect);
    request.on("end", () => resolve(Buffer.concat(chunks)));
    request.on("error", (cause) => reject(new FwError("BAD_REQUEST", "The body ended early.", { cause })));
    if (Number(request.headers["content-length"]) > limitBytes) refuse();
  });
}
