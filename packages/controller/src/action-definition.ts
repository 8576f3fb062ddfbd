import {
  API_KEY_STAND_IN,
  BuildSettings,
  CodeRef,
  DEFAULT_SAMPLE,
  DEFAULTS,
  EventVersion,
  FunctionVersion,
  FwError,
  GuestSize,
  isGranted,
  LIMITS,
  type Limits,
  MIB,
  OPERATOR_NAMESPACE,
  Route,
  type Runtime,
  Style,
  stringifyOutline,
  VariableName,
} from "@fireworks/core";
import { z } from "zod";
import { Domain, mergePairs, numeric, Pair, pairsAsJson, SemanticVersion, valueIn } from "./entities/schemas.ts";
import { validate } from "./validation.ts";

const OPENWHISK_MIN_MEMORY_MB = 128;
const KIND = /^(?:(?:nodejs|python)(?::[\w.-]+)?|sequence|blackbox)$/;
const CURRENT_KINDS: Record<Runtime, string> = { nodejs: "nodejs:24", python: "python:3.13" };
const versionFields = FunctionVersion.shape;

const Parameter = Pair.extend({ init: z.boolean().optional() });

/** What a deploy can say that OpenWhisk has no field for. */
export const DeployOptions = z.strictObject({
  style: Style.optional(),
  build: BuildSettings.optional(),
  warmup: z.array(z.unknown()).max(LIMITS.warmupSamples).optional(),
  warmupNetwork: z.boolean().default(false),
  jit: z.boolean().default(true),
  fresh: z.boolean().default(false),
  spares: numeric(versionFields.spares).optional(),
  restore: versionFields.restore,
  layers: versionFields.layers,
  cpus: numeric(GuestSize.shape.cpus).default(1),
  diskMb: numeric(GuestSize.shape.diskMb).default(0),
  maxClones: numeric(versionFields.maxClones).optional(),
  retries: numeric(z.int().min(0).max(LIMITS.retries)).default(0),
  env: versionFields.env.default({}),
  secrets: z.array(z.object({ name: VariableName, atLoad: z.boolean().default(false) })).default([]),
  public: z.boolean().default(false),
  recordBodies: z.boolean().optional(),
  event: EventVersion.optional(),
  routes: z.array(Route).max(LIMITS.routes).optional(),
  invokeApi: z.boolean().optional(),
  allow: versionFields.allow.default([]),
  domains: z.array(Domain).max(LIMITS.domains).optional(),
});
export type DeployOptions = z.input<typeof DeployOptions>;

/** The body of `PUT /actions/NAME`. What it omits is kept from the live version. */
export const ActionBody = z.object({
  exec: z
    .object({
      kind: z.string().regex(KIND, "must be nodejs:VERSION, python:VERSION or sequence"),
      components: z.array(z.string()).optional(),
      image: z.string().optional(),
      code: z.string().optional(),
      /** In place of `code`: what `POST /uploads` answered. */
      upload: z.string().max(1024).optional(),
      binary: z.boolean().optional(),
      main: z.string().max(512).optional(),
      fileName: CodeRef.shape.fileName.refine(staysInFolder, "must be a path inside the function's folder"),
      folder: CodeRef.shape.folder.refine(staysInFolder, "must be a path inside the zip"),
    })
    .optional(),
  parameters: z.array(Parameter).optional(),
  annotations: z.array(Pair).optional(),
  delAnnotations: z.array(z.string()).optional(),
  limits: z
    .object({
      // null asks for the default, where leaving one out keeps the live version's.
      timeout: numeric(versionFields.timeoutMs.nullable()).optional(),
      memory: numeric(z.int().min(OPENWHISK_MIN_MEMORY_MB).max(LIMITS.memoryMb.max).nullable()).optional(),
      concurrency: numeric(versionFields.concurrency.nullable()).optional(),
    })
    .optional(),
  version: SemanticVersion.optional(),
  publish: z.boolean().optional(),
  options: DeployOptions.optional(),
});
export type ActionBody = z.input<typeof ActionBody>;
export type ActionUpdate = z.output<typeof ActionBody>;

/** An action as its owner described it, with every default filled in. */
export interface ActionDefinition {
  kind: string;
  code: CodeRef;
  main?: string | undefined;
  parameters: z.infer<typeof Parameter>[];
  annotations: Pair[];
  limits: { timeout: number; memory: number; concurrency?: number | undefined };
  publish: boolean;
  options: z.output<typeof DeployOptions>;
}

function staysInFolder(path: string | undefined): boolean {
  return !path?.includes("\0") && !path?.split("/").some((part) => ["", ".", ".."].includes(part));
}

const runtimeOf = (kind: string): Runtime => (kind.startsWith("python") ? "python" : "nodejs");

/** No image is run. Code that came with one runs on the runtime that the image, or the code, suggests. */
function kindOf({ kind, image = "", code = "" }: NonNullable<ActionUpdate["exec"]>): string {
  if (kind !== "blackbox") return kind;
  if (/python/i.test(image) || /^def \w+\(/m.test(code)) return "python";
  if (code) return "nodejs";
  throw new FwError("BAD_REQUEST", "Fireworks runs no Docker images.", {
    remedy: "Deploy the code itself, as nodejs or python.",
  });
}

/** An update's annotations are laid over the old ones. `exec` is the platform's. */
export function mergeAnnotations(update: ActionUpdate, old: Pair[] | undefined, kind: string): Pair[] {
  const kept = (old ?? [{ key: "provide-api-key", value: false }]).filter(
    ({ key }) => !update.delAnnotations?.includes(key),
  );
  return mergePairs(kept, update.annotations ?? [], [{ key: "exec", value: kind }]);
}

/** Applies OpenWhisk's rules for an update: annotations merge, and any other field that is given replaces the old. */
export function defineAction(
  update: ActionUpdate,
  newCode: CodeRef | undefined,
  old: ActionDefinition | undefined,
  limits: Limits,
): ActionDefinition {
  const asked = update.exec ? kindOf(update.exec) : old?.kind;
  const code = newCode ?? old?.code;
  if (!asked || !code) throw new FwError("BAD_REQUEST", "A new action needs exec.kind and exec.code.");
  const runtime = runtimeOf(asked);
  const kind = asked === runtime || asked.endsWith(":default") ? CURRENT_KINDS[runtime] : asked;

  const wanted = { ...old?.limits, ...update.limits };
  const memory = wanted.memory ?? Math.min(DEFAULTS.memoryMb[runtime], limits.largestMemoryMb);
  const definition: ActionDefinition = {
    kind,
    code,
    main: update.exec ? update.exec.main || undefined : old?.main,
    parameters: update.parameters ?? old?.parameters ?? [],
    annotations: mergeAnnotations(update, old?.annotations, kind),
    limits: {
      timeout: wanted.timeout ?? Math.min(DEFAULTS.timeoutMs, limits.longestTimeoutMs),
      memory: Math.max(memory, LIMITS.memoryMb.min),
      concurrency: wanted.concurrency ?? undefined,
    },
    publish: update.publish ?? old?.publish ?? false,
    options: update.options ?? old?.options ?? DeployOptions.parse({}),
  };
  checkLimits(definition, memory, limits);
  return definition;
}

/** `memoryMb` is what was asked for, before it was raised to the least that a guest needs. */
function checkLimits(definition: ActionDefinition, memoryMb: number, limits: Limits): void {
  if (definition.limits.timeout > limits.longestTimeoutMs) {
    throw new FwError("BAD_REQUEST", `limits.timeout may be up to ${limits.longestTimeoutMs / 1000} s here.`, {
      remedy: "Lower --timeout. The operator sets the limit with FW_LIMIT_TIMEOUT_SECONDS.",
    });
  }
  if (memoryMb > limits.largestMemoryMb) {
    throw new FwError("BAD_REQUEST", `limits.memory may be up to ${limits.largestMemoryMb} MB here.`, {
      remedy: "Lower --memory. The operator sets the limit with FW_LIMIT_MEMORY_MB.",
    });
  }
  if (definition.options.fresh && (definition.limits.concurrency ?? 1) > 1) {
    throw new FwError("BAD_REQUEST", "--fresh gives each call a clone of its own, so the concurrency must be 1.");
  }
  checkSize("The bound parameters", definition.parameters, limits.payloadBytes);
  checkSize("The annotations", definition.annotations, limits.payloadBytes);
  checkSize("The warm-up samples", definition.options.warmup ?? [], limits.payloadBytes);
}

export function toFunctionVersion(
  identity: Pick<FunctionVersion, "id" | "namespace" | "namespaceCreatedAt" | "name" | "version">,
  { kind, code, main, parameters, annotations, limits, options }: ActionDefinition,
  granted: string[],
): FunctionVersion {
  const initVariables = parameters
    .filter(({ init }) => init)
    .map(({ key, value }) => [key, typeof value === "string" ? value : stringifyOutline(value)]);
  const takesEvents = options.event !== undefined || options.routes?.some(({ event }) => event);
  if (takesEvents && options.style && options.style !== "lambda") {
    throw new FwError(
      "BAD_REQUEST",
      `--event is for a Lambda-style function, and this one's style is ${options.style}.`,
    );
  }
  const candidate: FunctionVersion = {
    ...identity,
    runtime: runtimeOf(kind),
    code,
    build: options.build ?? BuildSettings.parse({}),
    handler: main,
    style: options.style ?? (takesEvents ? "lambda" : undefined),
    invokeApi: options.invokeApi,
    env: {
      ...(valueIn(annotations, "provide-api-key") ? { __OW_API_KEY: API_KEY_STAND_IN } : {}),
      ...Object.fromEntries(initVariables),
      ...options.env,
    },
    secrets: [...new Map(options.secrets.map((secret) => [secret.name, secret])).values()],
    size: { memoryMb: limits.memory, cpus: options.cpus, diskMb: options.diskMb },
    timeoutMs: limits.timeout,
    parameters: pairsAsJson(parameters.filter(({ init }) => !init)),
    warmup: {
      samples: options.warmup?.map((sample) => stringifyOutline(sample)) ?? [DEFAULT_SAMPLE],
      network: options.warmupNetwork,
      isAsked: options.warmup !== undefined,
    },
    jit: options.jit,
    fresh: options.fresh,
    spares: options.spares,
    restore: options.restore,
    layers: options.layers,
    maxClones: options.maxClones,
    concurrency: limits.concurrency,
    allow: [...new Set([...granted, ...options.allow])],
  };
  const denied = identity.namespace !== OPERATOR_NAMESPACE && options.allow.find((rule) => !isGranted(rule, granted));
  if (denied) {
    throw new FwError("FORBIDDEN", `This namespace may not reach ${denied}.`, {
      remedy: "The operator grants that with `fw namespace set`.",
    });
  }
  const clash = candidate.secrets.find(({ name }) => Object.hasOwn(candidate.env, name));
  if (clash) throw new FwError("BAD_REQUEST", `${clash.name} is given both as a variable and as a secret.`);
  return validate(FunctionVersion, candidate, "The action");
}

function checkSize(what: string, value: unknown, maxBytes: number): void {
  if (Buffer.byteLength(stringifyOutline(value)) > maxBytes) {
    throw new FwError("TOO_LARGE", `${what} are larger than ${maxBytes / MIB} MB.`);
  }
}
