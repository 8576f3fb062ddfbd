import type { Readable, Writable } from "node:stream";
import { StartKind, Timing } from "@fireworks/core";
import { z } from "zod";

/** Names and values by turns, in their own order and letter case. */
const RawHeaders = z.array(z.string());

export const RequestHead = z.object({
  method: z.string(),
  /** The path as the app sees it, and the query. */
  target: z.string(),
  headers: RawHeaders,
  /** What follows the head. After an `upgrade` that is all that the client sends, if the app agrees to it. */
  sequel: z.enum(["nothing", "body", "body-if-wanted", "upgrade"]),
  sourceIp: z.string(),
  isSecure: z.boolean(),
  prefix: z.string(),
});
export type RequestHead = z.infer<typeof RequestHead>;

export const ResponseHead = z.object({
  status: z.int(),
  statusText: z.string(),
  headers: RawHeaders,
  startKind: StartKind,
  /** `run` is the time until this head. */
  timing: Timing,
});
export type ResponseHead = z.infer<typeof ResponseHead>;

/** The client's side of one request to a web app. */
export interface Visitor {
  readonly request: RequestHead;
  /** Gives the request's `sequel`. It ends only if the client has sent all of it. */
  readonly incoming: Readable;
  /** Called if the client goes before `finish`. */
  onLeave: () => void;
  /** Tells a client that has sent `Expect: 100-continue` to go on. */
  askForBody(): void;
  /** Returns where the body goes or, after a 101, all that the app sends. Only `finish` may end that. */
  respond(head: ResponseHead): Writable;
  /** A response that is not whole is cut off, so that no client takes it for whole. */
  finish(isWhole: boolean): void;
}
