/**
 * The parameter passer, which is all that a clone sees of the bus. It hands a clone a call only from the inbox that
 * its MMDS identity names, and checks what comes back.
 */
import {
  callerFor,
  endingFor,
  FwError,
  type Invocation,
  isJsonObject,
  LIMITS,
  type Limits,
  MIB,
  type Outcome,
  parseExactJson,
  type StartKind,
  type StreamPart,
  withDeadline,
} from "@fireworks/core";
import { invokeAgent } from "@fireworks/sandbox";
import type { Clone } from "@fireworks/snapshotter";
import type { PooledClone } from "./pool.ts";

const HEALTH_MS = 15_000;
/** Chunks travel in base64, after a head of less than 1 MB. */
const MAX_STREAM_CHARS = (LIMITS.streamBytes * 4) / 3 + MIB;
const NO_START_UP = { network: 0, restore: 0, wake: 0 };

export interface PassOptions {
  startKind: StartKind;
  limits: Limits;
  sendPart(part: StreamPart): void;
}

export interface PassedCall {
  outcome: Outcome;
  /** Whether the clone is fit for another call. It is a promise if this call has left work running, until that ends. */
  isReusable: Promise<boolean> | boolean;
}

type Ending = Pick<Outcome, "status" | "result" | "failure">;

/** Never rejects: whatever goes wrong becomes the call's outcome. */
export async function passParameters(
  pooled: PooledClone,
  invocation: Invocation,
  { startKind, limits, sendPart }: PassOptions,
): Promise<PassedCall> {
  const { clone } = pooled;
  const { version } = pooled.pool;
  const { activationId, acceptedAt } = invocation.facts;
  // Waiting for a rehearsal counts as queueing. If it failed, that is thrown below.
  if (pooled.rehearsed) await Promise.allSettled([pooled.rehearsed]);
  const start = Date.now();
  const began = performance.now();
  const startUp = pooled.kind === "snapshot" ? clone.timing : NO_START_UP;
  const queue = Math.max(0, start - acceptedAt - startUp.network - startUp.restore - startUp.wake);

  let parts = 0;
  let streamedChars = 0;
  const onPart = (kind: StreamPart["kind"], data: string): void => {
    streamedChars += data.length;
    if (parts >= LIMITS.streamParts || streamedChars > MAX_STREAM_CHARS) throw streamTooLarge();
    sendPart({ type: "part", activationId, startKind, kind, index: parts++, data });
  };
  const finish = (ending: Ending): Outcome => ({
    ...ending,
    logs: clone.logs.take(),
    parts: parts || undefined,
    startKind,
    start,
    end: Date.now(),
    timing: { queue, ...startUp, run: performance.now() - began },
  });

  try {
    if (pooled.rehearsed) await pooled.rehearsed;
    const reply = await invokeAgent(clone.agent, {
      version,
      activationId,
      input: invocation.input,
      env: bindToCall(pooled, invocation),
      timeoutMs: version.timeoutMs,
      warmup: false,
      onPart: invocation.mayStream ? onPart : undefined,
    });
    clone.agent.onPart = undefined;
    const exhaustion = reply.status === "success" ? undefined : await exhaustionOf(clone);
    if (exhaustion) throw exhaustion;

    let ending: Ending;
    if (reply.status === "too large") ending = endingFor(parts > 0 ? streamTooLarge() : resultTooLarge(limits));
    else ending = checkedEnding(reply.status, reply.body, limits);
    const outcome = finish(ending);
    const leftMs = Math.max(0, version.timeoutMs - outcome.timing.run);
    return { outcome, isReusable: reply.pending ? settlesWell(clone, leftMs) : !clone.agent.hasUnread };
  } catch (error) {
    return { outcome: finish(endingFor(FwError.from(error))), isReusable: false };
  }
}

/** Checks that the clone may take the call, and has it act for that caller. Returns the call's variables. */
function bindToCall({ clone, secrets }: PooledClone, invocation: Invocation): Record<string, string> {
  const { versionId, facts, depth, env, job } = invocation;
  if (clone.inbox !== versionId) throw new Error("A call was about to reach another function's clone.");
  if (clone.agent.hasUnread) throw new FwError("GUEST_PROTOCOL", "The guest sent messages that nobody asked for.");
  const caller = callerFor(facts.activationId, { depth, trace: facts.trace }, env.__OW_API_KEY);
  clone.actFor(caller);
  if (caller.apiKey) clone.logs.secrets = [...Object.values(secrets), ...formsOfKey(caller.apiKey)];
  return {
    ...env,
    __OW_TRANSACTION_ID: caller.transactionId,
    TRACEPARENT: caller.traceparent,
    ...(job && { FW_JOB: job.id }),
    ...(caller.tracestate && { TRACESTATE: caller.tracestate }),
    ...secrets,
  };
}

/** Waits for the work that a call left running. The call has been answered, so a failure only costs the clone. */
async function settlesWell(clone: Clone, patienceMs: number): Promise<boolean> {
  const [idle] = await Promise.allSettled([clone.agent.expect("idle", patienceMs)]);
  return idle.status === "fulfilled" && !(await exhaustionOf(clone));
}

/** What a failed call has used up would fail the clone's next call too. A guest too busy to say is no better. */
function exhaustionOf(clone: Clone): Promise<FwError | undefined> {
  const overrun = (): FwError =>
    new FwError("FUNCTION_FAILED", "The function failed, and left its guest unresponsive.");
  return withDeadline(clone.exhaustion(), HEALTH_MS, overrun).catch(FwError.from);
}

/** As a Basic header has it, and its secret half alone. */
const formsOfKey = (key: string): string[] => [btoa(key), key.slice(key.indexOf(":") + 1)];

const streamTooLarge = (): FwError =>
  new FwError("RESULT_TOO_LARGE", `The stream is past ${LIMITS.streamBytes / MIB} MB or ${LIMITS.streamParts} parts.`);

const resultTooLarge = ({ resultBytes }: Limits): FwError =>
  new FwError("RESULT_TOO_LARGE", `The result is larger than ${resultBytes / MIB} MB.`);

/** The text is later set into records and replies as it stands, so it must be the JSON that it claims to be. */
function checkedEnding(status: Outcome["status"], body: string, { jsonDepth }: Limits): Ending {
  const result = body.trim();
  let value: unknown;
  try {
    value = parseExactJson(result, "The result", jsonDepth);
  } catch (error) {
    throw new FwError("FUNCTION_FAILED", FwError.from(error).message);
  }
  if (status !== "success" && !(isJsonObject(value) && "error" in value)) {
    throw new FwError("GUEST_PROTOCOL", "The guest reported a failure without an error.");
  }
  return { status, result };
}
