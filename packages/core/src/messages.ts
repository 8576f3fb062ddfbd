import { z } from "zod";
import { Outcome } from "./activation.ts";
import { Failure } from "./errors.ts";
import { BuildReport, FunctionVersion } from "./function-version.ts";

/** One call. Its parameters reach a clone only through the invoker's parameter passer. */
export const Invocation = z.object({
  type: z.literal("invoke"),
  replyTo: z.string(),
  activationId: z.string(),
  versionId: z.uuid(),
  /** JSON text: the merged parameters, or the whole event for the lambda and http styles. */
  input: z.string(),
  /** Variables for this call alone, beyond the `__OW_*` ones that the invoker derives. */
  env: z.record(z.string(), z.string()),
  acceptedAt: z.number(),
});
export type Invocation = z.infer<typeof Invocation>;

export const ToInvoker = z.discriminatedUnion("type", [
  Invocation,
  /** Makes the version's snapshot and proves that it restores. Its code is already in the store. */
  z.object({ type: z.literal("build"), replyTo: z.string(), version: FunctionVersion }),
  /** The version takes no new calls. Those in flight finish; then its clones and its snapshot go. */
  z.object({ type: z.literal("retire"), versionId: z.uuid() }),
]);
export type ToInvoker = z.infer<typeof ToInvoker>;

export const ToController = z.discriminatedUnion("type", [
  /** A stage of a build began or, with `ms`, ended. */
  z.object({ type: z.literal("progress"), versionId: z.uuid(), stage: z.string(), ms: z.number().optional() }),
  z.object({ type: z.literal("built"), versionId: z.uuid(), report: BuildReport }),
  z.object({ type: z.literal("build-failed"), versionId: z.uuid(), failure: Failure }),
  /** Sent exactly once for each invocation. */
  z.object({ type: z.literal("completed"), activationId: z.string(), outcome: Outcome }),
  /** Output of work that the call left running after its reply. */
  z.object({ type: z.literal("late-logs"), activationId: z.string(), logs: z.array(z.string()) }),
]);
export type ToController = z.infer<typeof ToController>;

export const invokerTopic = (invokerId: string): string => `invoker.${invokerId}`;
export const controllerTopic = (controllerId: string): string => `controller.${controllerId}`;
