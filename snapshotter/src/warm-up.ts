import { type FunctionVersion, FwError, inputForSample, LIMITS, type Limits, type Style } from "@fireworks/core";
import type { Machine } from "@fireworks/sandbox";
import { invokeAgent, rehearse } from "@fireworks/sandbox";

/** V8 silently declines to optimise a function that has run fewer times. */
const ROUNDS_FOR_FEEDBACK = { nodejs: 2, python: 1 };
const MAX_SETTLING_ROUNDS = 10;
const SETTLING_BUDGET_MS = 2000;
/** Run time has settled when a round takes at least this share of the best before it. */
const SETTLED_SHARE = 0.8;
const ACTIVATION_ID = "0".repeat(32);

/** The machine ran something whose effects must not be kept. With no `sample`, that was the compiler. */
export class Tainted extends Error {
  readonly sample: string | undefined;

  constructor(sample: string | undefined, what: string) {
    super(what);
    this.sample = sample;
  }
}

export interface WarmUp {
  guest: Machine;
  version: FunctionVersion;
  style: Style;
  samples: string[];
  limits: Limits;
}

/** Runs the samples often enough for the compiler to know their types. */
export async function gatherFeedback(warmUp: WarmUp): Promise<void> {
  for (let round = 0; round < ROUNDS_FOR_FEEDBACK[warmUp.version.runtime]; round++) await runRound(warmUp);
}

export async function forceCompilation(guest: Machine, profiles: string[], learnt: string[]): Promise<void> {
  guest.agent.send({ type: "optimize", profiles, learnt, budgetMs: LIMITS.compileMs / 2 });
  try {
    await guest.agent.expect("done", LIMITS.compileMs, "the compiler");
  } catch (error) {
    throw new Tainted(undefined, FwError.from(error).message);
  }
}

/** Repeats the samples until their run time stops falling. V8 compiles during the first of these rounds. */
export async function settle(warmUp: WarmUp): Promise<void> {
  let spentMs = 0;
  let bestMs = Number.POSITIVE_INFINITY;
  for (let round = 1; round <= MAX_SETTLING_ROUNDS; round++) {
    const ms = await runRound(warmUp);
    spentMs += ms;
    const hasSettled = ms >= bestMs * SETTLED_SHARE || spentMs > SETTLING_BUDGET_MS;
    if (hasSettled && round >= ROUNDS_FOR_FEEDBACK[warmUp.version.runtime]) return;
    bestMs = Math.min(bestMs, ms);
  }
}

/** Runs each sample once in a clone that is then thrown away, so what goes wrong only ends the run. */
export async function replay(warmUp: WarmUp): Promise<void> {
  try {
    await rehearse(warmUp.guest.agent, warmUp.version, {});
  } catch (error) {
    if (FwError.from(error).blame === "platform") throw error;
    return;
  }
  for (const sample of warmUp.samples) if (await runSample(warmUp, sample)) return;
}

/** Runs each sample once, and returns the time that took. */
export async function runRound(warmUp: WarmUp): Promise<number> {
  let ms = 0;
  for (const sample of warmUp.samples) {
    const started = performance.now();
    const fault = await runSample(warmUp, sample);
    ms += performance.now() - started;
    if (!warmUp.version.warmup.network && (await warmUp.guest.sealedAttempts()) > 0) {
      throw new Tainted(sample, "tried to use the network, which is sealed during warm-up (--warmup-network opens it)");
    }
    if (fault) throw new Tainted(sample, fault);
  }
  return ms;
}

/** Returns what went wrong, if anything did. */
async function runSample({ guest, version, style, limits }: WarmUp, sample: string): Promise<string | undefined> {
  const timeoutMs = Math.min(version.timeoutMs, LIMITS.sampleMs);
  const input = inputForSample(style, version.parameters, sample, limits);
  const call = { version, activationId: ACTIVATION_ID, input, env: { FW_WARMUP: "1" }, timeoutMs, warmup: true };
  try {
    const { status, body, pending } = await invokeAgent(guest.agent, call);
    if (status === "too large") return "returned a result past the size limit";
    if (status !== "success") return `failed with ${guest.logs.mask(body).slice(0, 300)}`;
    // A web framework turns what its handler throws into a reply.
    if (style === "http" && JSON.parse(body)?.statusCode >= 500) return "was answered with a server error";
    if (pending) {
      const overrun = (): Error => new FwError("FUNCTION_TIMED_OUT", `It left work running for ${timeoutMs / 1000} s.`);
      await guest.agent.expect("idle", timeoutMs, overrun);
    }
    return undefined;
  } catch (thrown) {
    const error = FwError.from(thrown);
    if (error.blame === "platform") throw error;
    return `did not finish (${error.message.replace(/\.$/, "")})`;
  }
}
