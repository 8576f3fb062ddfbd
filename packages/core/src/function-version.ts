import { z } from "zod";
import { parseAllowRule } from "./allow-rule.ts";
import { BundleLayer, Sha256 } from "./bundle.ts";
import { DEFAULTS, LIMITS } from "./limits.ts";

export const Runtime = z.enum(["nodejs", "python"]);
export type Runtime = z.infer<typeof Runtime>;

/** How the entry is called: `main(params)`, `handler(event, context)`, or as a web app. */
export const Style = z.enum(["openwhisk", "lambda", "http"]);
export type Style = z.infer<typeof Style>;

/** How a clone gets its memory: FaaSnap's prefetch into the page cache, page by page, or REAP's private copies. */
export const RestoreMode = z.enum(["prefetch", "lazy", "reap"]);
export type RestoreMode = z.infer<typeof RestoreMode>;

/** Programs that a function may have on its PATH. */
export const Layer = z.enum(["ffmpeg"]);
export type Layer = z.infer<typeof Layer>;

/** The namespace of whoever runs the installation. */
export const OPERATOR_NAMESPACE = "guest";

/** OpenWhisk's rule for names. */
export const EntityName = z
  .string()
  .max(256)
  .regex(/^\w(?:[\w@ .-]*[\w@.-])?$/, "must start with a letter, digit or _, and hold only those, space, @ . and -");

export const VariableName = z
  .string()
  .max(256)
  .regex(/^[A-Za-z_]\w*$/, "must be letters, digits and _");
const VariableValue = z.string().refine((value) => !value.includes("\0"), "must not hold a NUL character");

export const AllowText = z.string().superRefine((text, context) => {
  try {
    parseAllowRule(text);
  } catch (error) {
    context.addIssue({ code: "custom", message: (error as Error).message });
  }
});

export const CodeRef = z.object({
  sha256: Sha256,
  format: z.enum(["file", "zip"]),
  /** A single file's own name, which stack traces show; in a zip, the entry file if the user chose one. */
  fileName: z.string().min(1).max(255).optional(),
  /** In a zip of a workspace, the folder of the package to deploy. The entry file is relative to it. */
  folder: z.string().min(1).max(1024).optional(),
});
export type CodeRef = z.infer<typeof CodeRef>;

export const GuestSize = z.object({
  memoryMb: z.int().min(LIMITS.memoryMb.min).max(LIMITS.memoryMb.max),
  cpus: z.int().min(1).max(LIMITS.cpus),
  /** 0 means no scratch drive. */
  diskMb: z.literal(0).or(z.int().min(LIMITS.diskMb.min).max(LIMITS.diskMb.max)),
});
export type GuestSize = z.infer<typeof GuestSize>;

export const SystemPackage = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^[a-z0-9][a-z0-9+.-]{1,100}$/, "must be the name of a Debian package, such as libpq5");

export const BuildSettings = z.strictObject({
  /** A shell command in place of the build step that is detected, or false for none. */
  command: z.literal(false).or(VariableValue.min(1).max(8192)).optional(),
  apt: z.array(SystemPackage).max(LIMITS.systemPackages).default([]),
  /** Those that the build sees, and the function does not. */
  secrets: z.array(VariableName).max(64).default([]),
});
export type BuildSettings = z.infer<typeof BuildSettings>;

/** All that an invoker needs to build and run one immutable version of a function. */
export const FunctionVersion = z.object({
  /** Unique for ever, unlike `version`, which starts again when a deleted name is reused. */
  id: z.uuid(),
  namespace: EntityName,
  /** It tells the namespace from an earlier one of its name. One that data format 1 made has none. */
  namespaceCreatedAt: z.int().optional(),
  /** `name` or `package/name`. */
  name: z.string(),
  version: z.string(),
  runtime: Runtime,
  code: CodeRef,
  /** Absent in a version of data format 1, which is built by the rules that it was deployed under. */
  build: BuildSettings.optional(),
  handler: z.string().min(1).max(512).optional(),
  style: Style.optional(),
  env: z
    .record(VariableName, VariableValue)
    .refine((env) => JSON.stringify(env).length <= LIMITS.environmentBytes, "is past the size limit"),
  secrets: z.array(z.object({ name: VariableName, atLoad: z.boolean() })),
  size: GuestSize,
  timeoutMs: z.int().min(LIMITS.timeoutMs.min).max(LIMITS.timeoutMs.max),
  /** Bound parameters, as the JSON text of an object. Warm-up samples are laid over them, as calls are. */
  parameters: z.string(),
  /** Each sample is JSON text. With none, no warm-up call is made. */
  warmup: z.object({
    samples: z.array(z.string()).max(LIMITS.warmupSamples),
    network: z.boolean(),
    /** Set where the user gave the samples. That tells `--warmup {}`, a real call, from the default sample. */
    isAsked: z.boolean().optional(),
  }),
  jit: z.boolean(),
  fresh: z.boolean(),
  /** With none, spares follow demand. */
  spares: z.int().min(0).max(LIMITS.spares).optional(),
  restore: RestoreMode.optional(),
  layers: z.array(Layer).optional(),
  maxClones: z.int().min(1).optional(),
  /** With none, it follows from the kind of function: see `concurrencyOf`. */
  concurrency: z.int().min(1).max(LIMITS.concurrency).optional(),
  /** Whether its AWS SDK reaches this platform's Invoke API, as its namespace. */
  invokeApi: z.boolean().optional(),
  allow: z.array(AllowText).max(LIMITS.allowRules),
});
export type FunctionVersion = z.infer<typeof FunctionVersion>;

/** Names what a host keeps for a namespace, such that a later namespace of the same name finds none of it. */
export const tenantOf = ({
  namespace,
  namespaceCreatedAt,
}: Pick<FunctionVersion, "namespace" | "namespaceCreatedAt">): string =>
  namespaceCreatedAt === undefined ? namespace : `${namespace}/${namespaceCreatedAt}`;

export const DEFAULT_SAMPLE = "{}";

/** Whether the version's only sample is the one that nobody asked for, which must leave no trace. */
export const hasDefaultSample = ({ warmup }: Pick<FunctionVersion, "warmup">): boolean =>
  !warmup.isAsked && warmup.samples.length === 1 && warmup.samples[0] === DEFAULT_SAMPLE;

/** A compiled function whose types live calls have shown, each as `variable: type`. */
export const LearntTypes = z.object({ name: z.string(), types: z.array(z.string()) });

export const JitReport = z.object({
  compiled: z.array(z.string()),
  skipped: z.array(z.object({ name: z.string(), reason: z.string() })),
  learnt: z.array(LearntTypes).optional(),
});
export type JitReport = z.infer<typeof JitReport>;

export const BuildStage = z.object({ name: z.string(), ms: z.number() });
export type BuildStage = z.infer<typeof BuildStage>;

export const BuildReport = z.object({
  handler: z.string(),
  style: Style,
  /** Whether it is a web app that needs a thread for each request, as one for WSGI does. */
  isThreaded: z.boolean().optional(),
  snapshot: z.object({
    stage: z.enum(["post-jit", "post-load", "post-import"]),
    /** Why it holds less than it might, and what would change that. */
    reason: z.string().optional(),
    bytes: z.int(),
    /** Both are absent where there is no snapshot. */
    restore: RestoreMode.optional(),
    workingSetBytes: z.int().optional(),
  }),
  /** Absent in a version of data format 1. */
  bundle: z.object({ sha256: Sha256, layers: z.array(BundleLayer.omit({ key: true })) }).optional(),
  jit: JitReport,
  warnings: z.array(z.string()),
  stages: z.array(BuildStage),
});
export type BuildReport = z.infer<typeof BuildReport>;

/** How many calls one of the version's clones takes at once. */
export function concurrencyOf({ concurrency, fresh }: FunctionVersion, { style, isThreaded }: BuildReport): number {
  if (fresh) return 1;
  if (style !== "http") return concurrency ?? 1;
  return concurrency ?? (isThreaded ? DEFAULTS.webThreads : DEFAULTS.webConcurrency);
}
