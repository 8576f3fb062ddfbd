export const KIB = 1024;
export const MIB = 1024 * KIB;
export const GIB = 1024 * MIB;

/** Every bound that a user can meet. docs/limits.md lists them. */
export const LIMITS = {
  payloadBytes: 6 * MIB,
  resultBytes: 6 * MIB,
  jsonDepth: 200,
  logBytes: 1 * MIB,
  codeBytes: 100 * MIB,
  unpackedBytes: 1 * GIB,
  archiveEntries: 200_000,
  /** Code and dependencies together. Every base snapshot reserves a drive of this size. */
  codeDriveBytes: 4 * GIB,
  environmentBytes: 256 * KIB,
  secretBytes: 64 * KIB,
  warmupSamples: 32,
  allowRules: 64,
  queueLength: 1000,
  /** How long a call may wait for a clone, which may need its snapshot rebuilt first. */
  queueMs: 600_000,
  spares: 64,
  retries: 10,
  /** Calls that functions make, each from within the last. */
  callDepth: 20,
  /** For each namespace. */
  entities: 10_000,
  feeds: 100,
  memoryMb: { min: 192, max: 16_384 },
  cpus: 16,
  diskMb: { min: 16, max: 65_536 },
  timeoutMs: { min: 100, max: 900_000 },
  loadMs: 180_000,
  hookMs: 30_000,
  sampleMs: 30_000,
  compileMs: 300_000,
  dependenciesMs: 900_000,
} as const;

/** How long a durable bus keeps a message, and so how long a whole cluster may be down and lose no call. */
export const RETAINED_MESSAGES_MS = 24 * 3_600_000;

export const DEFAULTS = {
  memoryMb: { nodejs: 256, python: 512 },
  timeoutMs: 60_000,
} as const;
