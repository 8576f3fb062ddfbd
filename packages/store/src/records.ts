import { BuildReport, FunctionVersion } from "@fireworks/core";
import { z } from "zod";

export interface Namespace {
  name: string;
  /** `uuid:secret`. */
  key: string;
}

/** One version that built. Once it is stored, only `replaces` changes. */
export const Release = z.object({
  version: FunctionVersion,
  report: BuildReport,
  /** JSON text of what only controllers read, such as annotations and who may call. */
  definition: z.string(),
  /** The id of the version that was live when this one was deployed or last promoted. */
  replaces: z.uuid().optional(),
  /** The id of the key that deployed it. Data format 1 has none. */
  deployedBy: z.string().optional(),
  createdAt: z.int(),
});
export type Release = z.infer<typeof Release>;

/** One move of a function's live pointer. */
export interface LiveChange {
  versionId: string;
  version: string;
  at: number;
}

/** The entity that names those of a function's versions that matter beside the live one. */
export const Rollout = z.object({
  namespace: z.string(),
  name: z.string(),
  /** The last one that was deployed without being promoted. Invokers keep its snapshot. */
  stagedId: z.uuid().optional(),
  /** One that takes some of the calls. */
  share: z.object({ versionId: z.uuid(), percent: z.int() }).optional(),
});
export type Rollout = z.infer<typeof Rollout>;

export interface ActivationFilter {
  namespace: string;
  name?: string | undefined;
  version?: string | undefined;
  isFailure?: boolean | undefined;
  /** In the logs, the result or the request's path, in any letter case. */
  text?: string | undefined;
  /** The time that orders the records, and that `since` and `upto` bound. By default it is the start. */
  by?: "start" | "end" | undefined;
  /** Both are inclusive. */
  since?: number | undefined;
  upto?: number | undefined;
}

/** The calls of one version that ended in one minute, and in one way. Their times are from acceptance to end. */
export interface Tally {
  /** Since the epoch. */
  minute: number;
  version: string;
  isFailure: boolean;
  calls: number;
  totalMs: number;
  longestMs: number;
}

export interface Page {
  limit: number;
  skip: number;
}

export interface SecretSummary {
  name: string;
  updatedAt: number;
}

/** A package, trigger, rule or the like. Only controllers read the document, which is JSON text. */
export const Entity = z.object({ kind: z.string(), namespace: z.string(), name: z.string(), document: z.string() });
export type Entity = z.infer<typeof Entity>;

/** The notes whose names start so say how far each feed has got. They are the user's data. */
export const FEED_CURSORS = "cursor/";
