import { z } from "zod";
import { Failure } from "./errors.ts";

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

/** What an invoker knows about a finished call. */
export const Outcome = z.object({
  status: ActivationStatus,
  /** Valid JSON text, as the function wrote it. Unless the status is success, an object with an `error`. */
  result: z.string(),
  /** Set when the platform ended or refused the call: a timeout, an exit, overload. */
  failure: Failure.optional(),
  /** Lines of the form `<ISO time> stdout: text`. */
  logs: z.array(z.string()),
  /** Absent when the call never reached a clone. */
  startKind: StartKind.optional(),
  /** Epoch milliseconds. */
  start: z.int(),
  end: z.int(),
  timing: Timing,
});
export type Outcome = z.infer<typeof Outcome>;
