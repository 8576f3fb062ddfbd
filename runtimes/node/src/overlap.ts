/** Keeps apart what a process has only one of, once its calls overlap: its output, and its word to the platform's API. */
import { subscribe } from "node:diagnostics_channel";
import fs from "node:fs";
import type { ClientRequest } from "node:http";
import { syncBuiltinESMExports } from "node:module";
import type { CALL_HEADER as CoreCallHeader } from "@fireworks/core";
import type { Host } from "./channel.ts";
import { overlappingCall } from "./origin.ts";

export const CALL_HEADER: typeof CoreCallHeader = "x-fw-call";

const STREAM_OF_DESCRIPTOR = new Map<unknown, "stdout" | "stderr">([
  [1, "stdout"],
  [2, "stderr"],
]);
const PIECE_BYTES = 48 * 1024;

export function markOutput(host: Host): void {
  /** Returns how many bytes it has sent, or nothing if they are no overlapping call's. */
  function divert(descriptor: unknown, data: unknown, encoding: unknown): number | undefined {
    const stream = STREAM_OF_DESCRIPTOR.get(descriptor);
    const call = stream && overlappingCall();
    if (!call || !(typeof data === "string" || data instanceof Uint8Array)) return undefined;
    const textEncoding = typeof encoding === "string" ? (encoding as BufferEncoding) : "utf8";
    const bytes = typeof data === "string" ? Buffer.from(data, textEncoding) : Buffer.from(data);
    for (let at = 0; at < bytes.length; at += PIECE_BYTES) {
      host.send({ type: "log", call: call.activationId, stream }, bytes.toString("base64", at, at + PIECE_BYTES));
    }
    return bytes.length;
  }

  for (const stream of [process.stdout, process.stderr]) {
    // The function may have put its own `write` around the stream's, and that must still be called.
    const internals = stream as unknown as { _write(data: unknown, encoding: string, done: () => void): void };
    const { _write: write } = internals;
    internals._write = function (data, encoding, done) {
      if (divert(stream.fd, data, encoding === "buffer" ? undefined : encoding) === undefined) {
        write.call(this, data, encoding, done);
      } else {
        done();
      }
    };
  }

  // Fast loggers, such as pino, write to the descriptor. With an offset or a position, a write is no line of a log.
  const isWholeWrite = ([first]: unknown[]): boolean => ["undefined", "string", "function"].includes(typeof first);
  const { write, writeSync } = fs;
  fs.writeSync = ((descriptor: unknown, data: unknown, ...rest: unknown[]) => {
    const sent = isWholeWrite(rest) ? divert(descriptor, data, rest[1]) : undefined;
    return sent ?? Reflect.apply(writeSync, fs, [descriptor, data, ...rest]);
  }) as typeof writeSync;
  const divertedWrite = (descriptor: unknown, data: unknown, ...rest: unknown[]): void => {
    const done = rest.at(-1);
    const sent = typeof done === "function" && isWholeWrite(rest) ? divert(descriptor, data, rest[1]) : undefined;
    if (sent === undefined) Reflect.apply(write, fs, [descriptor, data, ...rest]);
    else process.nextTick(done as () => void, null, sent, data);
  };
  // `util.promisify` learns the shape of the result from a property.
  fs.write = Object.defineProperties(divertedWrite, Object.getOwnPropertyDescriptors(write)) as typeof write;
  syncBuiltinESMExports();
}

/** The host can then tell which call a request is for, and gives it that call's trace, depth and key. */
export function markApiRequests(apiHost: string | undefined): void {
  if (!apiHost) return;
  const { origin, host } = new URL(apiHost);
  subscribe("http.client.request.created", (message) => {
    const { request } = message as { request: ClientRequest };
    const call = overlappingCall();
    if (call && !request.headersSent && request.getHeader("host") === host) {
      request.setHeader(CALL_HEADER, call.activationId);
    }
  });
  subscribe("undici:request:create", (message) => {
    const { request } = message as { request: { origin: unknown; addHeader(name: string, value: string): void } };
    const call = overlappingCall();
    if (call && String(request.origin).replace(/\/$/, "") === origin) request.addHeader(CALL_HEADER, call.activationId);
  });
}
