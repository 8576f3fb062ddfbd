import { z } from "zod";
import { CONFIGURABLE_LIMITS, KIB, type Limits, MIB } from "./limits.ts";

const SECOND_MS = 1000;

/** Each limit's variable, and the unit that the variable counts in. */
const VARIABLES = {
  payloadBytes: ["FW_LIMIT_PAYLOAD_MB", MIB],
  resultBytes: ["FW_LIMIT_RESULT_MB", MIB],
  codeBytes: ["FW_LIMIT_CODE_MB", MIB],
  unpackedBytes: ["FW_LIMIT_UNPACKED_MB", MIB],
  storedCodeBytes: ["FW_LIMIT_STORED_CODE_MB", MIB],
  definedBytes: ["FW_LIMIT_DEFINITIONS_MB", MIB],
  buildMs: ["FW_LIMIT_BUILD_SECONDS", SECOND_MS],
  buildMemoryMb: ["FW_LIMIT_BUILD_MEMORY_MB", 1],
  buildDiskMb: ["FW_LIMIT_BUILD_DISK_MB", 1],
  logBytes: ["FW_LIMIT_LOG_KB", KIB],
  jsonDepth: ["FW_LIMIT_JSON_DEPTH", 1],
  longestTimeoutMs: ["FW_LIMIT_TIMEOUT_SECONDS", SECOND_MS],
  largestMemoryMb: ["FW_LIMIT_MEMORY_MB", 1],
  webBytes: ["FW_LIMIT_WEB_MB", MIB],
  webIdleMs: ["FW_LIMIT_WEB_IDLE_SECONDS", SECOND_MS],
  webLifetimeMs: ["FW_LIMIT_WEB_SECONDS", SECOND_MS],
  queueLength: ["FW_LIMIT_QUEUE", 1],
  heldBytes: ["FW_LIMIT_HELD_MB", MIB],
  objectBytes: ["FW_LIMIT_OBJECTS_MB", MIB],
  recordMs: ["FW_LIMIT_RECORD_HOURS", 3600 * SECOND_MS],
  recordCount: ["FW_LIMIT_RECORDS", 1],
  recordBytes: ["FW_LIMIT_RECORDS_MB", MIB],
} as const satisfies Record<keyof Limits, [string, number]>;

type LimitName = keyof Limits;
type Variable = (typeof VARIABLES)[LimitName][0];
type VariableSchema = z.ZodDefault<z.ZodCoercedNumber>;

const NAMES = Object.keys(VARIABLES) as LimitName[];

function limitsFrom(valueFor: (name: LimitName) => number): Limits {
  return Object.fromEntries(NAMES.map((name) => [name, valueFor(name)])) as Limits;
}

function variableFor(name: LimitName): [Variable, VariableSchema] {
  const [variable, unit] = VARIABLES[name];
  const { usual, most } = CONFIGURABLE_LIMITS[name];
  const positiveInteger = z.coerce.number().int().min(1);
  return [variable, positiveInteger.max(most / unit).default(usual / unit)];
}

export const LimitVariables = Object.fromEntries(NAMES.map(variableFor)) as Record<Variable, VariableSchema>;

export function limitSettings(env: Record<Variable, number>): Limits {
  return limitsFrom((name) => {
    const [variable, unit] = VARIABLES[name];
    return env[variable] * unit;
  });
}

/** The limits of an installation whose operator has set none. */
export const USUAL_LIMITS = limitsFrom((name) => CONFIGURABLE_LIMITS[name].usual);

/** For a client, which leaves it to the platform to refuse what is past the platform's own limits. */
export const HIGHEST_LIMITS = limitsFrom((name) => CONFIGURABLE_LIMITS[name].most);
