import type { IncomingMessage } from "node:http";
import { finished } from "node:stream/promises";
import { checkedJson, FwError, KIB, type Limits, MIB } from "@fireworks/core";
import type { FastifyRequest } from "fastify";

const DISCARD_MS = 2000;

export const hasBody = ({ headers }: IncomingMessage): boolean =>
  headers["transfer-encoding"] !== undefined || Number(headers["content-length"]) > 0;

/** Closing a connection in mid-upload resets it, and the client would see that instead of the reply. */
export async function discardBody(request: IncomingMessage): Promise<void> {
  if (request.complete) return;
  // If the client has gone, or is still sending when the time is up, the reply is sent all the same.
  await finished(request.resume(), { signal: AbortSignal.timeout(DISCARD_MS) }).catch(() => {});
}

/**
 * The body counts against the namespace until the reply has gone. Past a limit this refuses at once, and the rest is
 * read and dropped so that the client gets to see the refusal.
 */
export function readChunks(request: FastifyRequest, limitBytes: number, namespace: string): Promise<Buffer[]> {
  const { raw } = request;
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let bytes = 0;
    let heldBytes = 0;
    function holdUpTo(wanted: number): void {
      if (wanted > limitBytes) throw tooLarge(limitBytes);
      if (wanted <= heldBytes) return;
      // A body in chunks does not tell its length. Doubling keeps the holds few, however small its chunks are.
      const next = Math.min(limitBytes, Math.max(wanted, 2 * heldBytes));
      request.hold(namespace, next - heldBytes);
      heldBytes = next;
    }
    function refuse(error: unknown): void {
      raw.off("data", collect).resume();
      chunks.length = 0;
      reject(error);
    }
    function collect(chunk: Buffer): void {
      bytes += chunk.length;
      try {
        holdUpTo(bytes);
        chunks.push(chunk);
      } catch (error) {
        refuse(error);
      }
    }
    raw.on("data", collect);
    raw.on("end", () => resolve(chunks.splice(0)));
    raw.on("error", (cause) => reject(new FwError("BAD_REQUEST", "The body ended early.", { cause })));
    try {
      holdUpTo(Number(raw.headers["content-length"] ?? 0));
    } catch (error) {
      refuse(error);
    }
  });
}

export async function readBody(request: FastifyRequest, limitBytes: number, namespace: string): Promise<Buffer> {
  return Buffer.concat(await readChunks(request, limitBytes, namespace));
}

/** The body as checked JSON text, or "" if there is none. It counts against the caller's namespace. */
export async function readJsonBody(request: FastifyRequest, limits: Limits): Promise<string> {
  const body = await readBody(request, limits.payloadBytes, request.caller);
  return checkedJson(body, limits.jsonDepth);
}

function tooLarge(limitBytes: number): FwError {
  const limit = limitBytes < MIB ? `${limitBytes / KIB} KB` : `${Math.floor(limitBytes / MIB)} MB`;
  return new FwError("TOO_LARGE", `The body is larger than ${limit}.`);
}
