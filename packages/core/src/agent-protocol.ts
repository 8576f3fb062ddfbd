/**
 * What the host and a runtime's agent say to each other, as frames (frames.ts) on the agent's descriptor 3, a stream
 * socket. The agent serves requests one at a time, in order, until it is told to `share`. Its stdout and stderr are the
 * function's logs: it flushes them before each reply. It says `ready` once on start, and exits when descriptor 3 closes.
 */
import { z } from "zod";
import { JitReport, Style } from "./function-version.ts";
import { Thrown } from "./lambda.ts";

const Variables = z.record(z.string(), z.string());

/** Something that a process holds, or has done, that its clones could not go on from. */
export const Obstacle = z.object({
  /**
   * `secret`: one that is withheld was read. `environment`: the variables were listed or handed on while secrets are
   * withheld. `randomness`: a package drew entropy, and the agent cannot renew what it made of that.
   */
  kind: z.enum(["secret", "environment", "randomness", "connection", "process"]),
  /** The secret's name, the package, or the connection's other end. */
  subject: z.string(),
  /** The `file:line` of the function's own code that led to it, or else a package's. */
  place: z.string().optional(),
  /** For `randomness`: tells the draws of one package apart, by where in the package they are made. */
  site: z.string().optional(),
  /** For `randomness`: the package's own state has changed since the last `inspect`. */
  isKept: z.boolean().optional(),
});
export type Obstacle = z.infer<typeof Obstacle>;

/** The host adds this header to each request that it sends to a web app, and the agent takes it off. */
export const CALL_HEADER = "x-fw-call";

/** The value of that header, as JSON. */
export interface WebCallFacts {
  /** As `share` gave it. Without it a request is not the host's, and its connection is closed. */
  key: string;
  activationId: string;
  env: Record<string, string>;
  sourceIp: string;
  isSecure: boolean;
  /** What stands before the app's own paths in the URL, still percent-encoded. */
  prefix: string;
}

/** Where a function is, and what it is given. An agent sets itself up by the first request that has these. */
const Setting = z.object({
  /** The function's folder, which becomes the working directory. */
  root: z.string(),
  /** What the annotator named as the entry, relative to `root`. */
  entry: z.string(),
  env: Variables,
  /** Secrets that arrive only after a restore. Reading one by name during the load fails it. */
  withheldSecrets: z.array(z.string()),
  /** Whether to give the function what Lambda's runtimes have before it loads, beyond the variables in `env`. */
  isLambda: z.boolean().optional(),
  /** Whether to note, until the next `park`, what `inspect` tells. */
  isWatched: z.boolean().optional(),
});

export const AgentRequest = z.discriminatedUnion("type", [
  /** For a base snapshot: pays one-off costs, such as lazy imports. Reply: `done`. */
  z.object({ type: z.literal("prepare"), numba: z.boolean() }),
  /** Reply: `loaded` or `failed`. */
  Setting.extend({
    type: z.literal("load"),
    handler: z.string().optional(),
    style: Style.optional(),
    jit: z.boolean(),
  }),
  /** Imports one of the `imports` that `findings` gave, before or after the load. Reply: `done` or `failed`. */
  Setting.extend({ type: z.literal("import"), name: z.string() }),
  /**
   * Asks what has happened since the last `inspect`. With `recordState`, the agent then notes all the state that a
   * call could see, so that each later `inspect` can tell whether that has changed. Reply: `findings`.
   */
  z.object({ type: z.literal("inspect"), recordState: z.boolean() }),
  /** The body is the input as JSON; for the http style, a function-URL (v2) event. Reply: `result`. */
  z.object({
    type: z.literal("invoke"),
    /** Set until the next call, which first removes those that it does not set again. So does `park`. */
    env: Variables,
    /** A warm-up call, in which the agent may observe types. It sees FW_WARMUP=1 in `env`. */
    warmup: z.boolean(),
    activationId: z.string(),
    functionName: z.string(),
    functionVersion: z.string(),
    memoryMb: z.int(),
    /** Epoch milliseconds. The host enforces it. */
    deadline: z.number(),
    maxResultBytes: z.int(),
    /** How much of a response may be sent as `part`s before the result. 0 if nobody would take them. */
    maxStreamBytes: z.int(),
    /** Takes the path of a call, to a stand-in for the function. No user code runs, and nothing is left pending. */
    rehearsal: z.boolean(),
  }),
  /**
   * Forces compilation of what the warm-up calls ran. `profiles` are the `profile` events of discarded VMs, and `learnt`
   * those of clones, which a request may have got to send anything. The host then repeats the clean samples. Reply: `done`.
   */
  z.object({
    type: z.literal("optimize"),
    profiles: z.array(z.string()),
    learnt: z.array(z.string()).optional(),
    budgetMs: z.number(),
  }),
  /** Runs the user's hooks, with `env` set as for `invoke`. The host enforces the time limit. Reply: `done` or `failed`. */
  z.object({ type: z.literal("hooks"), phase: z.enum(["before-snapshot", "after-restore"]), env: Variables }),
  /**
   * The agent closes what cannot survive a snapshot, replies `parked`, and blocks all user code in a read of 64 fresh
   * random bytes from descriptor 4. They come after each restore, when the kernel's clock and generator are renewed.
   * It then reseeds every generator and says `resumed`. Until then, all threads and processes that were not there at
   * the first `park` are frozen. A restored base is parked again once it holds a function. With `learns`, clones send a
   * `profile` when their calls show code that is hot, or types that are new.
   */
  z.object({ type: z.literal("park"), learns: z.boolean().optional() }),
  /** Answered as soon as the runtime could begin a call, which work that was left running may delay. Reply: `done`. */
  z.object({ type: z.literal("ping") }),
  /** For a spare on gVisor. runtimes/pages/map-pages.c says why. Reply: `done`. */
  z.object({ type: z.literal("map-pages") }),
  /**
   * From now on calls run side by side, and every message about one names it in `call`. Each call's `env` is seen only
   * by its own code. With `web`, the agent also serves its app over HTTP/1.1. Each request there is a call, which ends
   * in a `result` with no body unless the app threw. Only a clone is asked to share, and only once. Reply: `sharing`.
   */
  z.object({
    type: z.literal("share"),
    concurrency: z.int(),
    /** Set for all calls. */
    env: Variables,
    web: z.object({ address: z.string(), key: z.string() }).optional(),
  }),
  /**
   * The host has closed this web call's connection. If the request never arrived, the agent sends its `result` now.
   * If the call `isOverdue`, the agent cancels it where the runtime can.
   */
  z.object({ type: z.literal("abandon"), call: z.string(), isOverdue: z.boolean() }),
  /** The clone is about to be destroyed. Sent only if `sharing` asked for it. Reply: `done`. */
  z.object({ type: z.literal("shut-down") }),
]);
export type AgentRequest = z.infer<typeof AgentRequest>;

/** The builder takes `prepare` and `park` as the runtimes' agents do, and orders in place of the rest. */
export type BuilderRequest = Extract<AgentRequest, { type: "prepare" | "park" }> | { type: "order" };

export const AgentMessage = z.discriminatedUnion("type", [
  z.object({ type: z.literal("ready") }),
  z.object({ type: z.literal("done") }),
  z.object({ type: z.literal("loaded"), handler: z.string(), style: Style, isThreaded: z.boolean().optional() }),
  z.object({ type: z.literal("sharing"), port: z.int().min(1).max(65_535).optional(), hasShutdown: z.boolean() }),
  z.object({
    type: z.literal("failed"),
    code: z.enum(["BAD_SOURCE", "NO_ENTRY", "LOAD_FAILED", "HOOK_FAILED", "SECRET_READ_AT_LOAD"]),
    /** Starts with the user's `file:line: ` where there is one. */
    message: z.string(),
    /** A missing secret that may explain the failure. */
    obstacle: Obstacle.optional(),
  }),
  z.object({
    type: z.literal("findings"),
    obstacles: z.array(Obstacle),
    /** The packages that the function's own code imported, in order, as far as they could be imported without it. */
    imports: z.array(z.string()),
    hasHooks: z.boolean(),
    /** After `recordState`: what has changed since, or why that cannot be told. It follows the words "The sample". */
    trace: z.string().optional(),
  }),
  /**
   * The body is the result as JSON: for the http style `{statusCode, headers, cookies, body, isBase64Encoded}`, and for
   * a failure `{error}`, whose stack goes to stderr. With `too large` there is no body.
   */
  z.object({
    type: z.literal("result"),
    status: z.enum(["success", "application error", "action developer error", "too large"]),
    /** The call left work running. `idle` follows when that ends. */
    pending: z.boolean(),
    /** The function returned its `{error}`, and did not throw. */
    isErrorReturned: z.boolean().optional(),
    thrown: Thrown.optional(),
    call: z.string().optional(),
  }),
  /** Nothing that any answered call left behind is running any more. */
  z.object({ type: z.literal("idle") }),
  /** In a shared clone: the call has begun and now waits for something, so the runtime has time for another. */
  z.object({ type: z.literal("waiting"), call: z.string() }),
  /** Output of one call while others may be printing too. The body is its bytes in base64. */
  z.object({ type: z.literal("log"), call: z.string(), stream: z.enum(["stdout", "stderr"]) }),
  /** The body is the response without its body, as JSON, and then each chunk in base64. */
  z.object({ type: z.literal("part"), kind: z.enum(["head", "chunk"]), call: z.string().optional() }),
  /** Types, and no values. A long warm-up call sends them as it goes, since it may never return. Opaque to the host. */
  z.object({ type: z.literal("profile"), data: z.string() }),
  /** The guest's request for its snapshot. `jit` is the state at this instant. */
  z.object({
    type: z.literal("parked"),
    jit: JitReport,
    warnings: z.array(z.string()),
    hasAfterRestoreHooks: z.boolean(),
    /** Those that showed only as connections were closed. */
    obstacles: z.array(Obstacle).optional(),
  }),
  z.object({ type: z.literal("resumed") }),
  /** These two are the builder's (builder-protocol.ts). A stage of the build began or, with `ms`, ended. */
  z.object({ type: z.literal("stage"), name: z.string().regex(/^[A-Za-z ]{1,40}$/), ms: z.int().optional() }),
  z.object({ type: z.literal("built") }),
]);
export type AgentMessage = z.infer<typeof AgentMessage>;
