export const KIB = 1024;
export const MIB = 1024 * KIB;
export const GIB = 1024 * MIB;

const HOUR_MS = 3_600_000;

/** The limits that an operator may set, up to the most that the platform can handle. */
export const CONFIGURABLE_LIMITS = {
  payloadBytes: { usual: 6 * MIB, most: 64 * MIB },
  resultBytes: { usual: 6 * MIB, most: 64 * MIB },
  /** It travels as base64 in one string, and V8's strings end at 512 MB. */
  codeBytes: { usual: 100 * MIB, most: 200 * MIB },
  unpackedBytes: { usual: 1 * GIB, most: 3 * GIB },
  /** The sources and bundles of all kept versions, for each namespace. */
  storedCodeBytes: { usual: 75 * GIB, most: 10_240 * GIB },
  /** For each namespace: its live functions' definitions, its packages and the like, which controllers hold in memory. */
  definedBytes: { usual: 256 * MIB, most: 16 * GIB },
  buildMs: { usual: 1_200_000, most: HOUR_MS },
  buildMemoryMb: { usual: 3072, most: 65_536 },
  buildDiskMb: { usual: 8192, most: 65_536 },
  logBytes: { usual: 1 * MIB, most: 32 * MIB },
  jsonDepth: { usual: 200, most: 900 },
  longestTimeoutMs: { usual: 900_000, most: HOUR_MS },
  largestMemoryMb: { usual: 16_384, most: 65_536 },
  /** Of a web app's request or WebSocket, in each direction. */
  webBytes: { usual: 16 * GIB, most: 1024 * GIB },
  webIdleMs: { usual: 600_000, most: 12 * HOUR_MS },
  /** It must end well before the store forgets its call's claim. */
  webLifetimeMs: { usual: 6 * HOUR_MS, most: 12 * HOUR_MS },
  /** For each namespace. */
  queueLength: { usual: 1000, most: 100_000 },
  /** The inputs that a controller holds. One namespace may have half. */
  heldBytes: { usual: 512 * MIB, most: 64 * GIB },
  /** Pipelines' data in a controller's folder, for each namespace. */
  objectBytes: { usual: 20 * GIB, most: 10_240 * GIB },
  recordMs: { usual: 7 * 24 * HOUR_MS, most: 87_600 * HOUR_MS },
  recordCount: { usual: 100_000, most: 100_000_000 },
  recordBytes: { usual: 1 * GIB, most: 1024 * GIB },
};

/** The limits that the operator has set: `settings.limits`. Whatever enforces one is given these. */
export type Limits = Readonly<Record<keyof typeof CONFIGURABLE_LIMITS, number>>;

/** The bounds that are the same in every installation. docs/limits.md lists them, with the configurable ones. */
export const LIMITS = {
  /** A call is ended when it has written so many times `logBytes` of output. */
  logFloodFactor: 16,
  connections: 10_000,
  streamBytes: 64 * MIB,
  streamParts: 100_000,
  concurrency: 3000,
  /** How long the open connections of a clone that is being replaced may go on. */
  drainMs: 900_000,
  responseHeaderBytes: 64 * KIB,
  /** Of a web app's response, with --record-bodies. */
  recordedBodyBytes: 1 * MIB,
  /** Of a form that the platform turns into parameters. */
  formFields: 20_000,
  /** Of an action, a package or the like. A parameter's or an annotation's value counts as one, however large it is. */
  definitionFields: 50_000,
  /** Of one namespace, beside its own. */
  keys: 1000,
  /** A search for text looks at so many of the latest calls that fit its other filters. */
  searchedRecords: 10_000,
  routes: 300,
  domains: 32,
  jobMembers: 1000,
  jobResultBytes: 64 * MIB,
  objectMs: 7 * 24 * HOUR_MS,
  archiveEntries: 200_000,
  /** Files, folders and links of a function, with its dependencies. */
  bundleEntries: 1_000_000,
  /** Code and dependencies together. Every base snapshot reserves a drive of this size. */
  codeDriveBytes: 4 * GIB,
  environmentBytes: 256 * KIB,
  secretBytes: 64 * KIB,
  warmupSamples: 32,
  allowRules: 64,
  /** How long a call may wait for a clone, which may need its snapshot rebuilt first. */
  queueMs: 600_000,
  spares: 64,
  retries: 10,
  /** Calls that functions make, each from within the last. */
  callDepth: 20,
  /** For each namespace. */
  entities: 10_000,
  feeds: 100,
  memoryMb: { min: 192, max: CONFIGURABLE_LIMITS.largestMemoryMb.most },
  cpus: 16,
  diskMb: { min: 16, max: 65_536 },
  timeoutMs: { min: 100, max: CONFIGURABLE_LIMITS.longestTimeoutMs.most },
  loadMs: 180_000,
  hookMs: 30_000,
  sampleMs: 30_000,
  compileMs: 300_000,
  systemPackages: 200,
  /** A host's cache of what builds have installed, for each namespace. */
  cachedLayerBytes: 8 * GIB,
} as const;

export const DEFAULTS = {
  memoryMb: { nodejs: 256, python: 512 },
  timeoutMs: 60_000,
  webConcurrency: 1024,
  webThreads: 32,
} as const;
