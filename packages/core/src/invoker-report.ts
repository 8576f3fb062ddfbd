import { z } from "zod";
import { LearntTypes } from "./function-version.ts";
import { Acceleration, VmmName } from "./settings.ts";

/** One version's clones on one invoker. */
export const PoolState = z.object({
  versionId: z.string(),
  /** What one clone takes of the budget. */
  costMb: z.number(),
  hasSnapshot: z.boolean(),
  /** The function's `--max-clones`, if it has one. */
  maxClones: z.int().optional(),
  /** How many calls one clone takes at once, if that is more than one. */
  concurrency: z.int().optional(),
  /** How many more calls its busy clones would take. */
  freeSeats: z.int().optional(),
  /** Clones that have a call. */
  busy: z.int(),
  /** Calls that have none yet. */
  waiting: z.int(),
  /** How many of those have waited a while behind `--max-clones` or for memory, and are on offer to other invokers. */
  stuck: z.int(),
  idle: z.array(z.object({ kind: z.enum(["warm", "spare"]), idleMs: z.number() })),
});
export type PoolState = z.infer<typeof PoolState>;

/** What one version's snapshot on one invoker has gained from live calls. */
export const Learning = z.object({
  versionId: z.string(),
  /** How often the snapshot has been made again. */
  rounds: z.int(),
  compiled: z.int(),
  /** The first few, since this is part of every heartbeat. */
  functions: z.array(LearntTypes),
});
export type Learning = z.infer<typeof Learning>;

export const HostState = z.object({
  vmm: VmmName,
  accel: Acceleration,
  /** Whether it runs the functions of namespaces other than the operator's. */
  takesTenants: z.boolean(),
  /** Where other invokers send a job's packets. With none, it takes only jobs that fit on it alone. */
  address: z.ipv4().optional(),
  budgetMb: z.number(),
  /** What a clone takes beyond its guest's memory. */
  overheadMb: z.number(),
  /** Taken by clones that are not idle, and needed for those that waiting calls may still start. */
  activeMb: z.number(),
  idleMb: z.number(),
  queued: z.int(),
  /** The clones' memory with each shared page counted once, and for each clone that maps it. */
  residentMb: z.object({ resident: z.number(), unshared: z.number() }).optional(),
  pools: z.array(PoolState),
  learnt: z.array(Learning).optional(),
});
export type HostState = z.infer<typeof HostState>;

export const InvokerReport = HostState.extend({
  id: z.string(),
  /** The position at which the invoker last joined its topic. */
  session: z.int(),
  /** Orders one session's reports, which travel on several topics. */
  sequence: z.int(),
  /** The report takes in every call before this position. */
  readUpTo: z.int(),
  hasAllPools: z.boolean(),
  isDraining: z.boolean(),
});
export type InvokerReport = z.infer<typeof InvokerReport>;
