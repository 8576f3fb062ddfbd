/**
 * What a call inherits from the one that led to it. A request that a function makes carries the function's transaction
 * id as x-request-id, which is its trace id and its depth, and its W3C trace context.
 */
import { z } from "zod";

const TRANSACTION = /^([0-9a-f]{32})-(\d{1,4})$/;
const TRACEPARENT = /^(?!ff)[0-9a-f]{2}-(?!0{32})([0-9a-f]{32})-(?!0{16})([0-9a-f]{16})-([0-9a-f]{2})(?:-|$)/;
/** What the standard asks a system to pass on at least. */
const MAX_TRACESTATE_CHARS = 512;

export const Trace = z.object({
  traceId: z.string(),
  parentId: z.string().optional(),
  flags: z.string(),
  state: z.string().optional(),
});
export type Trace = z.infer<typeof Trace>;

export interface Lineage {
  depth: number;
  /** With none, the call starts a trace. */
  trace?: Trace | undefined;
}

export const newTrace = (traceId: string): Trace => ({ traceId, flags: "01" });

export function lineageOf(headers: Record<string, string | string[] | undefined>): Lineage {
  const [, inherited, callersDepth] = TRANSACTION.exec(String(headers["x-request-id"])) ?? [];
  const [, traceId, parentId, flags = ""] = TRACEPARENT.exec(String(headers.traceparent)) ?? [];
  const state =
    headers.tracestate?.length && headers.tracestate.length <= MAX_TRACESTATE_CHARS
      ? String(headers.tracestate)
      : undefined;
  return {
    depth: callersDepth === undefined ? 0 : Number(callersDepth) + 1,
    trace: traceId ? { traceId, parentId, flags, state } : inherited ? newTrace(inherited) : undefined,
  };
}

/** The trace as the work of this activation sees it. An activation's span id is the first half of its own. */
export const traceBelow = (trace: Trace, activationId: string): Trace => ({
  ...trace,
  parentId: activationId.slice(0, 16),
});

/** What a function sees as its API key while it loads. A request with it gets the key of the call that is running. */
export const API_KEY_STAND_IN = "fireworks:key-of-the-call";

/** For whom a clone is working, as its requests to the API must say. */
export interface Caller {
  transactionId: string;
  traceparent: string;
  tracestate: string | undefined;
  apiKey: string | undefined;
}

export function callerFor(activationId: string, { depth, trace }: Lineage, apiKey: string | undefined): Caller {
  const { traceId, parentId, flags, state } = traceBelow(trace ?? newTrace(activationId), activationId);
  return {
    transactionId: `${traceId}-${depth}`,
    traceparent: `00-${traceId}-${parentId}-${flags}`,
    tracestate: state,
    apiKey,
  };
}
