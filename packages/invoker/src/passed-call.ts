/** What a function's call and a web app's request have in common, on their way through a clone. */
import {
  among,
  type Caller,
  callerFor,
  checkJson,
  type Ending,
  FwError,
  type Invocation,
  type Limits,
  type Outcome,
  type StartKind,
  type Timing,
} from "@fireworks/core";
import type { CloneCalls } from "./clone-calls.ts";
import type { OpenCall, Result } from "./open-call.ts";
import type { PooledClone } from "./pool.ts";

const NO_START_UP = { network: 0, restore: 0, wake: 0 };

export interface PassOptions {
  pooled: PooledClone;
  calls: CloneCalls;
  invocation: Invocation;
  startKind: StartKind;
  limits: Limits;
  /** Called when the call has been seen to wait for something. */
  onWaiting(): void;
}

export interface PassedCall {
  outcome: Outcome;
  /** Whether the clone is fit for another call. */
  isReusable: boolean;
  lateLogs: Promise<string[]>;
}

/** Times a call, and turns its ending into an outcome. */
export class Passage {
  readonly #options: PassOptions;
  readonly #start = Date.now();
  readonly #began = performance.now();
  readonly #caller: Caller;
  #call: OpenCall | undefined;

  constructor(options: PassOptions) {
    const { facts, depth, env, invokeKey } = options.invocation;
    this.#options = options;
    this.#caller = { ...callerFor(facts.activationId, { depth, trace: facts.trace }, env.__OW_API_KEY), invokeKey };
  }

  get timing(): Timing {
    const { pooled, invocation, startKind } = this.#options;
    const startUp = startKind === "snapshot" || startKind === "cold" ? pooled.clone.timing : NO_START_UP;
    const queue = this.#start - invocation.facts.acceptedAt - startUp.network - startUp.restore - startUp.wake;
    return { queue: Math.max(0, queue), ...startUp, run: performance.now() - this.#began };
  }

  /** The call's own variables. */
  get env(): Record<string, string> {
    const { pooled, invocation } = this.#options;
    const { env, job } = invocation;
    const { transactionId, traceparent, tracestate } = this.#caller;
    return {
      ...env,
      __OW_TRANSACTION_ID: transactionId,
      TRACEPARENT: traceparent,
      ...(pooled.pool.source.isLambda && { _X_AMZN_TRACE_ID: xRayHeader(traceparent) }),
      ...(job && { FW_JOB: job.id }),
      ...(tracestate && { TRACESTATE: tracestate }),
    };
  }

  /** Checks that the clone may take the call, and waits until it can. */
  async prepare(): Promise<void> {
    const { pooled, calls, invocation } = this.#options;
    if (pooled.clone.inbox !== invocation.versionId)
      throw new Error("A call was about to reach another function's clone.");
    if (pooled.rehearsed) await pooled.rehearsed;
    await calls.ready();
  }

  begin(): OpenCall {
    this.#call = this.#options.calls.begin(this.#caller, this.#options.onWaiting);
    return this.#call;
  }

  /** `leftoversMs` is how long the work that the call has left may run, if it has left any. */
  finish(ending: Ending & Partial<Outcome>, isReusable: boolean, leftoversMs?: number): PassedCall {
    const { pooled, calls, startKind } = this.#options;
    const { logs, lateLogs } = this.#call
      ? calls.end(this.#call, leftoversMs)
      : { logs: pooled.clone.logs.take(), lateLogs: Promise.resolve([]) };
    const outcome = { ...ending, logs, startKind, start: this.#start, end: Date.now(), timing: this.timing };
    return { outcome, isReusable: isReusable && !pooled.clone.agent.hasUnread, lateLogs };
  }
}

/** The same trace in X-Ray's form. It is not sampled, since no X-Ray daemon would take its segments. */
function xRayHeader(traceparent: string): string {
  const [, traceId = "", spanId] = traceparent.split("-");
  return `Root=1-${traceId.slice(0, 8)}-${traceId.slice(8)};Parent=${spanId};Sampled=0`;
}

/** The text is later set into records and replies as it stands, so it must be the JSON that it claims to be. */
export async function checkedEnding(
  { status, body, isErrorReturned, thrown }: Result & Pick<Outcome, "status">,
  { jsonDepth }: Limits,
): Promise<Ending> {
  const result = body.trim();
  let members: Map<string, string>;
  try {
    members = await checkJson(result, "The result", jsonDepth, status === "success" ? undefined : among("error"));
  } catch (error) {
    throw new FwError("FUNCTION_FAILED", FwError.from(error).message);
  }
  if (status !== "success" && !members.has("error")) {
    throw new FwError("GUEST_PROTOCOL", "The guest reported a failure without an error.");
  }
  return { status, result, isErrorReturned, thrown };
}
