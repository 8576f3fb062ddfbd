/**
 * What a call inherits from the one that led to it. A request that a function makes carries the function's transaction
 * id as x-request-id, which is its trace id and its depth, and its W3C trace context.
 */
import { z } from "zod";

const TRANSACTION = /^([0-9a-f]{32})-(\d{1,4})$/;
const TRACEPARENT = /^(?!ff)[0-9a-f]{2}-(?!0{32})([0-9a-f]{32})-(?!0{16})([0-9a-f]{16})-([0-9a-f]{2})(?:-|$)/;
/** The standard asks a system to pass on a tracestate of up to this length. A longer one is dropped. */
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
  const [, callersTraceId, callersDepth] = TRANSACTION.exec(String(headers["x-request-id"])) ?? [];
  const depth = callersDepth === undefined ? 0 : Number(callersDepth) + 1;
  const [, traceId, parentId, flags = ""] = TRACEPARENT.exec(String(headers.traceparent)) ?? [];
  if (traceId) return { depth, trace: { traceId, parentId, flags, state: traceStateOf(headers.tracestate) } };
  return { depth, trace: callersTraceId ? newTrace(callersTraceId) : undefined };
}

function traceStateOf(header: string | string[] | undefined): string | undefined {
  return header?.length && header.length <= MAX_TRACESTATE_CHARS ? String(header) : undefined;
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
  activationId: string;
  transactionId: string;
  traceparent: string;
  tracestate: string | undefined;
  apiKey: string | undefined;
  /** For the Invoke API alone. */
  invokeKey?: string | undefined;
}

export function callerFor(activationId: string, { depth, trace }: Lineage, apiKey: string | undefined): Caller {
  const { traceId, parentId, flags, state } = traceBelow(trace ?? newTrace(activationId), activationId);
  return {
    activationId,
    transactionId: `${traceId}-${depth}`,
    traceparent: `00-${traceId}-${parentId}-${flags}`,
    tracestate: state,
    apiKey,
  };
}
