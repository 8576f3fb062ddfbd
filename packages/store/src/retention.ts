import { LIMITS, RETAINED_MESSAGES_MS } from "@fireworks/core";

const HOUR_MS = 3_600_000;

export interface Retention {
  /** Activation records go, oldest first, past any of these three bounds. */
  activationMs: number;
  activationCount: number;
  activationBytes: number;
  /** Versions kept of each function, to roll back to. */
  versions: number;
  /** How long dropped versions and unused code stay readable, for calls and builds still under way. */
  graceMs: number;
  /** Claims and payloads outlast the messages that need them. */
  deliveryMs: number;
}

export const RETENTION: Retention = {
  activationMs: LIMITS.recordMs,
  activationCount: LIMITS.recordCount,
  activationBytes: LIMITS.recordBytes,
  versions: 20,
  graceMs: 2 * HOUR_MS,
  deliveryMs: RETAINED_MESSAGES_MS + 2 * HOUR_MS,
};
