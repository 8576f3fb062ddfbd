import { z } from "zod";

export const MAX_REPORTED_ATTEMPTS = 5000;

/** One call of a stage. Times are ms since the run began. */
export const Attempt = z.object({
  node: z.string().max(64),
  first: z.int(),
  worker: z.int().min(0).max(10_000),
  start: z.number().min(0),
  end: z.number().min(0).optional(),
  /** An attempt is `beaten` when another attempt at the same task finished first. */
  outcome: z.enum(["done", "failed", "beaten"]).optional(),
  /** Whether it repeats the work of a straggler that still runs. */
  isCover: z.boolean(),
});
export type Attempt = z.infer<typeof Attempt>;

export const RunReport = z.object({
  name: z.string().max(256),
  state: z.enum(["running", "done", "failed"]),
  startedAt: z.number(),
  elapsedMs: z.number().min(0),
  /** From 0 to 1. */
  progress: z.number().min(0).max(1),
  attempts: z.array(Attempt).max(MAX_REPORTED_ATTEMPTS),
});
export type RunReport = z.infer<typeof RunReport>;
