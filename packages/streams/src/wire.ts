/**
 * How a visitor reaches an invoker on another host. The invoker connects to the controller's API port, with TLS if that
 * has it, and upgrades to HTTP/2. The password is the `streamKey` that came with the call, so only a reader of the bus
 * has it. All of an invoker's calls share that connection, and each has flow control of its own. For each it sends:
 *
 *     POST /take/ID      The reply has the request's head and body. The invoker ends its side when the call is over,
 *                        and the controller cancels it when the client leaves.
 *     POST /continue/ID  The app wants the body.
 *     POST /respond/ID   It has the response's head and body.
 *
 * Node ends a stream that it cancels as it ends any other, so a body counts as whole only if a trailer says so.
 */
import type { Http2Session, Http2Stream, IncomingHttpHeaders, OutgoingHttpHeaders } from "node:http2";
import { GIB, KIB, MIB } from "@fireworks/core";

/** The value of the Upgrade header. */
export const STREAMS_PROTOCOL = "fireworks-streams";
export const KEY_HEADER = "x-fw-stream-key";
export const KEEP_ALIVE_MS = 15_000;

const HEAD_HEADER = "x-fw-head";
const WHOLE_TRAILER = "x-fw-whole";
/** HTTP/2 libraries refuse a single value of 64 KB. */
const VALUE_CHARS = 16 * KIB;

export const SESSION_OPTIONS = {
  settings: { initialWindowSize: 256 * KIB, maxHeaderListSize: 256 * KIB },
  maxSendHeaderBlockLength: 256 * KIB,
  // In megabytes. Each stream's window bounds its memory, and past this Node would refuse new streams.
  maxSessionMemory: (4 * GIB) / MIB,
};

export function openWindow(session: Http2Session): void {
  session.setLocalWindowSize(16 * MIB);
}

export function encodeHead(head: object): OutgoingHttpHeaders {
  const text = Buffer.from(JSON.stringify(head)).toString("base64");
  const values: string[] = [];
  for (let at = 0; at < text.length; at += VALUE_CHARS) values.push(text.slice(at, at + VALUE_CHARS));
  return { [HEAD_HEADER]: values };
}

/** Node has joined the values with commas, which the decoder passes over. */
export function decodeHead(headers: IncomingHttpHeaders): unknown {
  return JSON.parse(Buffer.from(String(headers[HEAD_HEADER]), "base64").toString());
}

/** The stream must have been opened with `waitForTrailers`. */
export function endBody(stream: Http2Stream, isWhole: boolean): void {
  stream.once("wantTrailers", () => stream.sendTrailers({ [WHOLE_TRAILER]: String(isWhole) }));
  stream.end();
}

/** Calls back once, when all of the stream's body has been read, or no more can be. */
export function onBodyEnd(stream: Http2Stream, listener: (isWhole: boolean) => void): void {
  let isWhole = false;
  stream.once("trailers", (trailers: IncomingHttpHeaders) => {
    isWhole = trailers[WHOLE_TRAILER] === "true";
  });
  stream.once("end", () => listener(isWhole));
  stream.once("close", () => {
    if (!stream.readableEnded) listener(false);
  });
}
