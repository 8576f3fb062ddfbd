import {
  callerFor,
  endingFor,
  FwError,
  type Invocation,
  isJsonObject,
  LIMITS,
  MIB,
  type Outcome,
  parseExactJson,
  type StartKind,
  type StreamPart,
  withDeadline,
} from "@fireworks/core";
import { type Clone, invokeAgent } from "@fireworks/snapshotter";
import type { Member } from "./pool.ts";

const HEALTH_MS = 15_000;

export interface Delivery {
  outcome: Outcome;
  /** Resolves when the call has left nothing running, with whether the clone is fit for another. */
  settled: Promise<boolean> | boolean;
}

/**
 * The parameter passer, which is all that a clone sees of the bus. It hands a clone a call only from the inbox that
 * its MMDS identity names, and checks what comes back.
 */
export async function passParameters(
  member: Member,
  invocation: Invocation,
  startKind: StartKind,
  sendPart: (part: StreamPart) => void,
): Promise<Delivery> {
  const { clone, pool, secrets } = member;
  const { version } = pool.supply;
  // A failure is thrown below, where it becomes the call's outcome.
  if (member.rehearsed) await member.rehearsed.catch(() => {});
  const [start, began] = [Date.now(), performance.now()];
  const startUp = member.kind === "snapshot" ? clone.timing : { network: 0, restore: 0, wake: 0 };
  const queue = Math.max(0, start - invocation.facts.acceptedAt - startUp.network - startUp.restore - startUp.wake);
  let [parts, streamedChars] = [0, 0];
  const onPart = (kind: StreamPart["kind"], data: string): void => {
    streamedChars += data.length;
    if (parts >= LIMITS.streamParts || streamedChars > (LIMITS.streamBytes * 4) / 3 + MIB) throw tooLarge(true);
    sendPart({ type: "part", activationId: invocation.facts.activationId, startKind, kind, index: parts++, data });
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
    if (member.rehearsed) await member.rehearsed;
    if (clone.inbox !== invocation.versionId) throw new Error("A call was about to reach another function's clone.");
    const {
      facts: { activationId },
      input,
    } = invocation;
    const caller = callerFor(
      activationId,
      { depth: invocation.depth, trace: invocation.facts.trace },
      invocation.env.__OW_API_KEY,
    );
    clone.actFor(caller);
    if (caller.apiKey) clone.logs.secrets = [...Object.values(secrets), ...formsOfKey(caller.apiKey)];
    if (clone.agent.hasUnread) throw new FwError("GUEST_PROTOCOL", "The guest sent messages that nobody asked for.");
    const env = {
      ...invocation.env,
      __OW_TRANSACTION_ID: caller.transactionId,
      TRACEPARENT: caller.traceparent,
      ...(invocation.job && { FW_JOB: invocation.job.id }),
      ...(caller.tracestate && { TRACESTATE: caller.tracestate }),
      ...secrets,
    };
    const reply = await invokeAgent(clone.agent, {
      version,
      activationId,
      input,
      env,
      timeoutMs: version.timeoutMs,
      warmup: false,
      onPart: invocation.mayStream ? onPart : undefined,
    });
    clone.agent.onPart = undefined;
    const exhaustion = reply.status === "success" ? undefined : await exhaustionOf(clone);
    if (exhaustion) throw exhaustion;
    const outcome = finish(
      reply.status === "too large" ? endingFor(tooLarge(parts > 0)) : checked(reply.status, reply.body),
    );
    if (!reply.pending) return { outcome, settled: !clone.agent.hasUnread };
    const idle = clone.agent.expect("idle", Math.max(0, version.timeoutMs - outcome.timing.run));
    return {
      outcome,
      settled: idle.then(
        async () => !(await exhaustionOf(clone)),
        () => false,
      ),
    };
  } catch (error) {
    return { outcome: finish(endingFor(FwError.from(error))), settled: false };
  }
}

/** What a failed call has used up would fail the clone's next call too. A guest too busy to say is no better. */
function exhaustionOf(clone: Clone): Promise<FwError | undefined> {
  const overrun = (): FwError =>
    new FwError("FUNCTION_FAILED", "The function failed, and left its guest unresponsive.");
  return withDeadline(clone.exhaustion(), HEALTH_MS, overrun).catch(FwError.from);
}

const formsOfKey = (key: string): string[] => [btoa(key), key.slice(key.indexOf(":") + 1)];

type Ending = Pick<Outcome, "status" | "result" | "failure">;

function tooLarge(isStreamed: boolean): FwError {
  if (isStreamed)
    return new FwError(
      "RESULT_TOO_LARGE",
      `The stream is past ${LIMITS.streamBytes / MIB} MB or ${LIMITS.streamParts} parts.`,
    );
  return new FwError("RESULT_TOO_LARGE", `The result is larger than ${LIMITS.resultBytes / MIB} MB.`);
}

/** The text is later set into records and replies as it stands, so it must be what it claims. */
function checked(status: Outcome["status"], body: string): Ending {
  const result = body.trim();
  let value: unknown;
  try {
    value = parseExactJson(result, "The result");
  } catch (error) {
    throw new FwError("FUNCTION_FAILED", FwError.from(error).message);
  }
  if (status !== "success" && !(isJsonObject(value) && "error" in value)) {
    throw new FwError("GUEST_PROTOCOL", "The guest reported a failure without an error.");
  }
  return { status, result };
}
