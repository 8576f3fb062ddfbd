import { z } from "zod";
import { CONFIGURABLE_LIMITS, KIB, LIMITS, MIB } from "./limits.ts";

const SECOND_MS = 1000;

/** Each limit's variable, and the unit that the variable counts in. */
const VARIABLES = {
  payloadBytes: ["FW_LIMIT_PAYLOAD_MB", MIB],
  resultBytes: ["FW_LIMIT_RESULT_MB", MIB],
  codeBytes: ["FW_LIMIT_CODE_MB", MIB],
  unpackedBytes: ["FW_LIMIT_UNPACKED_MB", MIB],
  logBytes: ["FW_LIMIT_LOG_KB", KIB],
  jsonDepth: ["FW_LIMIT_JSON_DEPTH", 1],
  longestTimeoutMs: ["FW_LIMIT_TIMEOUT_SECONDS", SECOND_MS],
  largestMemoryMb: ["FW_LIMIT_MEMORY_MB", 1],
  queueLength: ["FW_LIMIT_QUEUE", 1],
  heldBytes: ["FW_LIMIT_HELD_MB", MIB],
  objectBytes: ["FW_LIMIT_OBJECTS_MB", MIB],
  recordMs: ["FW_LIMIT_RECORD_HOURS", 3600 * SECOND_MS],
  recordCount: ["FW_LIMIT_RECORDS", 1],
  recordBytes: ["FW_LIMIT_RECORDS_MB", MIB],
} as const satisfies Record<keyof typeof CONFIGURABLE_LIMITS, [string, number]>;

type Limit = keyof typeof VARIABLES;
/** The limits that the operator has set. Whatever enforces one is given these. */
export type Limits = Readonly<Record<Limit, number>>;
type Variable = (typeof VARIABLES)[Limit][0];
const NAMES = Object.keys(VARIABLES) as Limit[];

const eachLimit = (value: (name: Limit) => number) =>
  Object.fromEntries(NAMES.map((name) => [name, value(name)])) as Record<Limit, number>;

export const LimitVariables = Object.fromEntries(
  NAMES.map((name) => {
    const [[variable, unit], { usual, most }] = [VARIABLES[name], CONFIGURABLE_LIMITS[name]];
    return [
      variable,
      z.coerce
        .number()
        .int()
        .min(1)
        .max(most / unit)
        .default(usual / unit),
    ];
  }),
) as unknown as Record<Variable, z.ZodDefault<z.ZodCoercedNumber>>;

export const limitSettings = (env: Record<Variable, number>): Record<Limit, number> =>
  eachLimit((name) => env[VARIABLES[name][0]] * VARIABLES[name][1]);

/** For a client, which leaves it to the platform to refuse what is past the platform's own limits. */
export const HIGHEST_LIMITS = eachLimit((name) => CONFIGURABLE_LIMITS[name].most);

/** Holds for the whole process. */
export function applyLimits(limits: Partial<Record<Limit, number>>): void {
  Object.assign(LIMITS, limits);
}
