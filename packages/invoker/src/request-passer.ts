/** Takes a web app's request from its controller to the app's own server in a clone, and judges how it ended. */
import { CALL_HEADER, CLIENT_LEFT, type Ending, endingFor, FwError, LIMITS, type WebCallFacts } from "@fireworks/core";
import { callVariables, timedOut } from "@fireworks/sandbox";
import { type Dialer, Exchange, type ExchangeEnding, type Visitor } from "@fireworks/streams";
import type { OpenCall, Result } from "./open-call.ts";
import { checkedEnding, Passage, type PassedCall, type PassOptions } from "./passed-call.ts";
import { RecordedResponse } from "./recorded-response.ts";

/** In units of `patienceMs`: how long an app has to notice that its connection was closed for it. */
const PATIENCE_FACTOR = 10;

export interface RequestOptions extends PassOptions {
  dialer: Dialer;
  streamKey: string;
  /** How long a runtime that is not computing may take to get to a message. */
  patienceMs: number;
}

const NO_RESULT = { status: "success", result: "{}" } as const;

/** Never rejects: whatever goes wrong becomes the call's outcome. */
export async function passRequest(options: RequestOptions): Promise<PassedCall> {
  const { invocation, dialer, streamKey } = options;
  const { activationId, http } = invocation.facts;
  const passage = new Passage(options);
  let isCloneToBlame = true;
  try {
    await passage.prepare();
    isCloneToBlame = false;
    return await dialer.take({ api: invocation.api, streamKey, activationId }, (visitor) => {
      isCloneToBlame = true;
      if (visitor) return serve(options, passage, visitor);
      return passage.finish({ ...NO_RESULT, http: http && { ...http, status: CLIENT_LEFT } }, true);
    });
  } catch (error) {
    return passage.finish(endingFor(FwError.from(error)), !isCloneToBlame);
  }
}

async function serve(options: RequestOptions, passage: Passage, visitor: Visitor): Promise<PassedCall> {
  const { pooled, calls, invocation, startKind, limits } = options;
  const { activationId, http, omitsResult } = invocation.facts;
  const { timeoutMs } = pooled.pool.version;
  const { sourceIp, isSecure, prefix } = visitor.request;
  const { connections, webKey: key } = calls;
  if (!connections) throw new FwError("GUEST_PROTOCOL", "The guest serves no web app.");

  const call = passage.begin();
  const env = callVariables(activationId, Date.now() + timeoutMs, passage.env);
  const facts: WebCallFacts = { key, activationId, env, sourceIp, isSecure, prefix };
  const recorded = omitsResult ? undefined : new RecordedResponse();
  const exchange = new Exchange(visitor, {
    connections,
    headers: [CALL_HEADER, asciiJson(facts)],
    timeoutMs,
    limits,
    describeStart: () => ({ startKind, timing: passage.timing }),
    onResponseChunk: recorded?.add,
  });
  call.onFailure = (error) => exchange.stop(error);
  call.onDrain = () => exchange.endWithin(LIMITS.drainMs);

  const ending = await exchange.ended;
  const { response } = exchange;
  const [result] = await Promise.allSettled([resultOf(options, call, ending)]);
  const failure = await failureOf(options, ending, result);
  const status = response?.statusCode ?? (failure ? undefined : CLIENT_LEFT);
  const success = response && recorded ? { ...NO_RESULT, result: recorded.toResult(response) } : NO_RESULT;
  const isReusable = result.status === "fulfilled" && !failure?.isExhausted;
  const outcome = { ...(failure?.ending ?? success), http: http && { ...http, status } };
  return passage.finish(outcome, isReusable, isReusable ? timeoutMs : undefined);
}

/** A header's value has one byte for each character, and a variable may hold any text. */
function asciiJson(value: object): string {
  return JSON.stringify(value).replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** The agent's word that the app is done with the request, which comes after all that it has printed for it. */
async function resultOf(
  { pooled, patienceMs }: RequestOptions,
  call: OpenCall,
  { how }: ExchangeEnding,
): Promise<Result> {
  const { timeoutMs } = pooled.pool.version;
  const overrun = (): FwError => timedOut(timeoutMs);
  if (how === "whole") {
    // A server answers some requests itself, such as one whose head is too large, and its agent never sees those.
    const [usual] = await Promise.allSettled([call.result(patienceMs, overrun)]);
    if (usual.status === "fulfilled") return usual.value;
  }
  const isOverdue = how === "overdue" || how === "stopped";
  if (!call.hasEnded) pooled.clone.agent.send({ type: "abandon", call: call.id, isOverdue });
  // A thread cannot be told that its client has left, so it may work on for as long as any request may.
  return call.result(isOverdue ? PATIENCE_FACTOR * patienceMs : timeoutMs, overrun);
}

async function failureOf(
  { pooled, calls, limits }: RequestOptions,
  ending: ExchangeEnding,
  result: PromiseSettledResult<Result>,
): Promise<{ ending: Ending; isExhausted?: boolean } | undefined> {
  // The client has had all of its response, or wants no more. If the clone then fails, that costs only the clone.
  if (ending.how === "whole" || ending.how === "left") return undefined;
  if (ending.how === "stopped") return { ending: endingFor(ending.error) };
  if (ending.how === "overdue") return { ending: endingFor(timedOut(pooled.pool.version.timeoutMs)) };
  if (result.status === "rejected") return { ending: endingFor(FwError.from(result.reason)) };

  const exhaustion = await calls.exhaustion();
  if (exhaustion) return { ending: endingFor(exhaustion), isExhausted: true };
  const { status } = result.value;
  if (status !== "success" && status !== "too large") {
    return { ending: await checkedEnding({ ...result.value, status }, limits) };
  }
  const message = `The app's connection ended without a whole response: ${ending.cause.message}`;
  return { ending: endingFor(new FwError("FUNCTION_FAILED", message)) };
}
