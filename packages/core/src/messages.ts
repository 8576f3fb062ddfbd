import { z } from "zod";
import { ActivationRecord, CallFacts, Outcome, StartKind } from "./activation.ts";
import { ProgressEvent } from "./build-stages.ts";
import { Failure } from "./errors.ts";
import { BuildReport, FunctionVersion } from "./function-version.ts";
import { InvokerReport } from "./invoker-report.ts";
import { JobPlan } from "./job.ts";

/** A message's place in its topic. */
const Position = z.int();

export const ApiAddress = z.object({ host: z.string(), port: z.int(), tls: z.boolean().optional() });
export type ApiAddress = z.infer<typeof ApiAddress>;

export function urlOfApi({ host, port, tls }: ApiAddress): string {
  const scheme = tls ? "https" : "http";
  const isIpv6 = host.includes(":");
  return isIpv6 ? `${scheme}://[${host}]:${port}` : `${scheme}://${host}:${port}`;
}

const Sender = z.object({
  replyTo: z.string(),
  /** Where guests can reach the API. */
  api: ApiAddress,
});

/** One attempt at a call. Its parameters reach a clone only through the invoker's parameter passer. */
export const Invocation = Sender.extend({
  type: z.literal("invoke"),
  /** Enough to write the call's record if nothing else is left. */
  facts: CallFacts,
  versionId: z.uuid(),
  /** JSON text: the merged parameters, or the whole event for the lambda and http styles. */
  input: z.string(),
  /** Variables for this call alone, beyond the `__OW_*` ones that the invoker derives. */
  env: z.record(z.string(), z.string()),
  /** For --invoke-api. It stays on the host. */
  invokeKey: z.string().optional(),
  /** How many calls, each made from within the last, have led to it. */
  depth: z.int(),
  retriesLeft: z.int(),
  /** How the last attempt ended, with the logs of all so far. */
  previous: Outcome.optional(),
  /** Whether there may be other copies of this message. Such an attempt runs only after claiming it in the store. */
  mayHaveCopies: z.boolean(),
  /** How long it waited for a clone on the invokers that it was moved from. Moving does not restart that deadline. */
  waitedMs: z.number().optional(),
  /** For a member of a job, whose clone is waiting for it. */
  job: z.object({ id: z.string(), rank: z.int() }).optional(),
  /**
   * For a web app's request, which has no `input`: the invoker fetches it from the controller, and this is the password
   * for that. packages/streams explains it.
   */
  streamKey: z.string().optional(),
  /** Whether its response may be sent on in parts. */
  mayStream: z.boolean().optional(),
  /** Whether the controller's outbox has a copy in the store, as it does when the bus itself is not durable. */
  isKept: z.boolean().optional(),
});
export type Invocation = z.infer<typeof Invocation>;

/** What a build may take from earlier ones. By default it takes whatever it would only install again. */
export const Reuse = z.object({
  /** The id of a version whose bundle is to be this one's too, since only settings have changed. */
  bundleOf: z.uuid().optional(),
  /** Whether to resolve and install everything anew. */
  reinstall: z.boolean().optional(),
});
export type Reuse = z.infer<typeof Reuse>;

/** Messages that matter only to an invoker that is running when they arrive. */
export const InvokerCommand = z.discriminatedUnion("type", [
  /** A deploy's first step: builds the source, which is in the store, into a bundle, unless the version has one. */
  Sender.extend({ type: z.literal("build"), version: FunctionVersion, reuse: Reuse.optional() }),
  /** A deploy's second step: takes the version's snapshot, and proves that it restores. */
  Sender.extend({ type: z.literal("snapshot"), version: FunctionVersion }),
  /** A call is about to come, so a clone may as well start now. */
  z.object({ type: z.literal("expect"), versionId: z.uuid() }),
  /** The invoker `to` has room for a call of this version, and is to get the one that has been stuck here longest. */
  z.object({ type: z.literal("move"), versionId: z.uuid(), to: z.string() }),
  /** Starts this invoker's members of a job, all or none; and destroys them. Each is answered with `job`. */
  z.object({ type: z.literal("job-admit"), replyTo: z.string(), plan: JobPlan }),
  z.object({ type: z.literal("job-end"), replyTo: z.string(), plan: JobPlan }),
  /** The operator has changed what some namespace may reach. */
  z.object({ type: z.literal("regrant") }),
  /** The version takes calls from now on. */
  z.object({ type: z.literal("adopt"), versionId: z.uuid() }),
  /** The version takes no new calls. Those in flight finish; then its clones go and, unless it is kept, its snapshot. */
  z.object({ type: z.literal("retire"), versionId: z.uuid(), keepsSnapshot: z.boolean().optional() }),
]);
export type InvokerCommand = z.infer<typeof InvokerCommand>;

/** An invoker's topic is also its journal: packages/delivery/src/journal.ts explains it. */
export const ToInvoker = z.discriminatedUnion("type", [
  Invocation,
  ...InvokerCommand.options,
  z.object({ type: z.literal("joined"), process: z.string() }),
  z.object({ type: z.literal("fenced") }),
  z.object({ type: z.literal("started"), call: Position }),
  z.object({ type: z.literal("finished"), call: Position, record: ActivationRecord }),
  /** These calls need nothing more from this topic. */
  z.object({ type: z.literal("settled"), calls: z.array(Position) }),
]);
export type ToInvoker = z.infer<typeof ToInvoker>;

/** Of a response that is being streamed: `{statusCode, headers, cookies}` as JSON, and then chunks in base64. */
export const StreamPart = z.object({
  type: z.literal("part"),
  activationId: z.string(),
  startKind: StartKind,
  kind: z.enum(["head", "chunk"]),
  /** From 0, so that a lost part is noticed. */
  index: z.int(),
  data: z.string(),
});
export type StreamPart = z.infer<typeof StreamPart>;

/** Several invokers may work on one version at once. */
const OfStep = z.object({ versionId: z.uuid(), invokerId: z.string() });

export const ToController = z.discriminatedUnion("type", [
  StreamPart,
  z.object({
    type: z.literal("job"),
    jobId: z.string(),
    invokerId: z.string(),
    stage: z.enum(["admitted", "ended"]),
    failure: Failure.optional(),
  }),
  OfStep.extend({ type: z.literal("progress"), event: ProgressEvent }),
  /** The answer to `build` or to `snapshot`. Only the second has a report. */
  OfStep.extend({ type: z.literal("step-done"), report: BuildReport.optional() }),
  OfStep.extend({ type: z.literal("step-failed"), failure: Failure }),
  /** May come more than once. `report` covers only the call's own version. */
  z.object({ type: z.literal("completed"), record: ActivationRecord, report: InvokerReport.optional() }),
]);
export type ToController = z.infer<typeof ToController>;

/** What every controller hears. */
export const Announcement = z.discriminatedUnion("type", [
  z.object({ type: z.literal("invoker"), report: InvokerReport }),
  z.object({ type: z.literal("invoker-left"), id: z.string() }),
  /** `applied` names a change that the controller now serves. */
  z.object({ type: z.literal("controller"), id: z.string(), applied: z.string().optional() }),
  z.object({ type: z.literal("controller-left"), id: z.string() }),
  /** Something that controllers keep a copy of has changed in the store. */
  z.object({ type: z.literal("changed"), by: z.string(), change: z.string() }),
]);
export type Announcement = z.infer<typeof Announcement>;

export const invokerTopic = (invokerId: string): string => `invoker.${invokerId}`;
export const controllerTopic = (controllerId: string): string => `controller.${controllerId}`;
export const CLUSTER_TOPIC = "cluster";
/** How often every invoker and controller announces itself. */
export const HEARTBEAT_MS = 1000;
