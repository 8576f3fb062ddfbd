import { type Limits, USUAL_LIMITS } from "@fireworks/core";

const HOUR_MS = 3_600_000;

export interface Retention {
  /** Activation records go past any of these three bounds. record-sweep.ts says whose. */
  activationMs: number;
  activationCount: number;
  activationBytes: number;
  /** Versions kept of each function, to roll back to. */
  versions: number;
  /** How long dropped versions and unused code stay readable, for calls and builds still under way. */
  graceMs: number;
  /** Claims and payloads outlast the longest call. */
  deliveryMs: number;
}

export function retentionFor(limits: Limits): Retention {
  return {
    activationMs: limits.recordMs,
    activationCount: limits.recordCount,
    activationBytes: limits.recordBytes,
    versions: 20,
    graceMs: 2 * HOUR_MS,
    deliveryMs: 24 * HOUR_MS,
  };
}

export const USUAL_RETENTION = retentionFor(USUAL_LIMITS);
