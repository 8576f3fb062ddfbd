/**
 * The parameter passer, which is all that a clone sees of the bus. It hands a clone a call only from the inbox that
 * its MMDS identity names, and checks what comes back.
 */
import { endingFor, FwError, LIMITS, type Limits, MIB, type StreamPart } from "@fireworks/core";
import { sendCall, timedOut } from "@fireworks/sandbox";
import { checkedEnding, Passage, type PassedCall, type PassOptions } from "./passed-call.ts";

/** Chunks travel in base64, after a head of less than 1 MB. */
const MAX_STREAM_CHARS = (LIMITS.streamBytes * 4) / 3 + MIB;

/** Never rejects: whatever goes wrong becomes the call's outcome. */
export async function passParameters(options: PassOptions, sendPart: (part: StreamPart) => void): Promise<PassedCall> {
  const { pooled, calls, invocation, startKind, limits } = options;
  const { version } = pooled.pool;
  const { timeoutMs } = version;
  const { activationId } = invocation.facts;
  const passage = new Passage(options);

  let parts = 0;
  let streamedChars = 0;
  const onPart = (kind: StreamPart["kind"], data: string): void => {
    streamedChars += data.length;
    if (parts >= LIMITS.streamParts || streamedChars > MAX_STREAM_CHARS) throw streamTooLarge();
    sendPart({ type: "part", activationId, startKind, kind, index: parts++, data });
  };

  try {
    await passage.prepare();
    const call = passage.begin();
    const { input, mayStream } = invocation;
    if (mayStream) call.onPart = onPart;
    // A shared clone has been given the secrets for all its calls.
    const env = calls.isShared ? passage.env : { ...passage.env, ...pooled.secrets };
    sendCall(pooled.clone.agent, { version, activationId, input, env, timeoutMs, warmup: false, mayStream });
    const result = await call.result(timeoutMs, () => timedOut(timeoutMs));
    const { status, pending } = result;
    const exhaustion = status === "success" ? undefined : await calls.exhaustion();
    if (exhaustion) throw exhaustion;

    const ending =
      status === "too large"
        ? endingFor(parts > 0 ? streamTooLarge() : resultTooLarge(limits))
        : await checkedEnding({ ...result, status }, limits);
    const leftMs = pending ? Math.max(0, timeoutMs - passage.timing.run) : undefined;
    return passage.finish({ ...ending, parts: parts || undefined }, true, leftMs);
  } catch (error) {
    return passage.finish({ ...endingFor(FwError.from(error)), parts: parts || undefined }, false);
  }
}

const streamTooLarge = (): FwError =>
  new FwError("RESULT_TOO_LARGE", `The stream is past ${LIMITS.streamBytes / MIB} MB or ${LIMITS.streamParts} parts.`);

const resultTooLarge = ({ resultBytes }: Limits): FwError =>
  new FwError("RESULT_TOO_LARGE", `The result is larger than ${resultBytes / MIB} MB.`);
