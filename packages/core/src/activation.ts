import { z } from "zod";
import { Failure, type FwError } from "./errors.ts";
import { Thrown } from "./lambda.ts";
import { Trace } from "./nesting.ts";
import { ResponseRules } from "./response-rules.ts";

export const StartKind = z.enum(["snapshot", "spare", "warm", "cold"]);
export type StartKind = z.infer<typeof StartKind>;

/** OpenWhisk's four outcomes. The index is its `statusCode`. */
export const ActivationStatus = z.enum([
  "success",
  "application error",
  "action developer error",
  "whisk internal error",
]);
export type ActivationStatus = z.infer<typeof ActivationStatus>;

/** Where a call's time went, in milliseconds. */
export const Timing = z.object({
  queue: z.number(),
  network: z.number(),
  restore: z.number(),
  wake: z.number(),
  run: z.number(),
});
export type Timing = z.infer<typeof Timing>;

/** Of a call that came over HTTP. */
export const HttpFacts = z.object({
  method: z.string(),
  /** As the function saw it, without the query. */
  path: z.string(),
  /** Only with --record-bodies. */
  query: z.string().optional(),
  /** Every record that is stored has it. */
  status: z.int().optional(),
});
export type HttpFacts = z.infer<typeof HttpFacts>;

/** The status of a request whose client left before any response began, as nginx logs it. */
export const CLIENT_LEFT = 499;

/** What an invoker knows about a finished call. */
export const Outcome = z.object({
  status: ActivationStatus,
  /** Valid JSON text, as the function wrote it. Unless the status is success, an object with an `error`. */
  result: z.string(),
  /** Set when the platform ended or refused the call: a timeout, an exit, overload. */
  failure: Failure.optional(),
  /** Whether the function returned its `{error}` on purpose, so that any caller may see it. */
  isErrorReturned: z.boolean().optional(),
  thrown: Thrown.optional(),
  /** For a web app's request: the call's own `http`, with the status that was sent. */
  http: HttpFacts.optional(),
  /** Lines of the form `<ISO time> stdout: text`. */
  logs: z.array(z.string()),
  /** Absent when the call never reached a clone. */
  startKind: StartKind.optional(),
  /** Epoch milliseconds. */
  start: z.int(),
  end: z.int(),
  timing: Timing,
  /** How many parts of the response were streamed. */
  parts: z.int().optional(),
  /** For a sequence, the sum of its steps'. */
  duration: z.int().optional(),
});
export type Outcome = z.infer<typeof Outcome>;

/** How a call's input was made from what its caller sent. `callersJson` undoes that. */
export const InputShape = z.object({ isRequest: z.boolean(), boundChars: z.int() });
export type InputShape = z.infer<typeof InputShape>;

/** What is known of a call before it runs. */
export const CallFacts = z.object({
  activationId: z.string(),
  namespace: z.string(),
  name: z.string(),
  version: z.string(),
  kind: z.string(),
  timeoutMs: z.int(),
  memoryMb: z.int(),
  concurrency: z.int().optional(),
  acceptedAt: z.number(),
  attempts: z.int(),
  /** The namespace that the action belongs to, if that is not the caller's. */
  owner: z.string().optional(),
  /** The binding that it was called through. */
  binding: z.string().optional(),
  /** The id of the sequence or the trigger's firing that it is part of. */
  cause: z.string().optional(),
  causedBy: z.enum(["sequence", "trigger"]).optional(),
  trace: Trace.optional(),
  http: HttpFacts.optional(),
  responseRules: ResponseRules.optional(),
  /** Whether the result is a response to HTTP traffic, which is not to be stored. */
  omitsResult: z.boolean().optional(),
  /** Only an asynchronous call has it. If that fails, its record keeps its input. */
  inputShape: InputShape.optional(),
  /** The id of the failed call that this one repeats. */
  replayOf: z.string().optional(),
  /** In a record of data format 1, the method and the path of a call that came over HTTP. */
  request: z.string().optional(),
});
export type CallFacts = z.infer<typeof CallFacts>;

export const ActivationRecord = Outcome.extend(CallFacts.shape).extend({
  /** Of an asynchronous call that failed: encrypted, in base64. */
  sealedInput: z.string().optional(),
});
export type ActivationRecord = z.infer<typeof ActivationRecord>;

export const ActivationSummary = ActivationRecord.omit({ result: true, logs: true, sealedInput: true });
export type ActivationSummary = z.infer<typeof ActivationSummary>;

export const isReplayable = ({ inputShape, status }: ActivationSummary): boolean =>
  inputShape !== undefined && status !== "success";

/** How a call ended, without its logs and times. */
export type Ending = Pick<Outcome, "status" | "result" | "failure" | "isErrorReturned" | "thrown">;

export function endingFor(error: FwError): Ending {
  // Overload needs no stack trace, so it is listed with the user's errors, but it is no fault of the function.
  const isFunctionsFault = error.blame === "user" && error.code !== "OVERLOADED";
  const status = isFunctionsFault ? "action developer error" : "whisk internal error";
  return { status, result: JSON.stringify({ error: error.message }), failure: error.toFailure() };
}

/** For a call that has no result, logs or times of its own. */
export function outcomeOfFault({ acceptedAt }: CallFacts, error: FwError): Outcome {
  const now = Date.now();
  const timing = { queue: Math.max(0, now - acceptedAt), network: 0, restore: 0, wake: 0, run: 0 };
  return { ...endingFor(error), logs: [], start: now, end: now, timing };
}
