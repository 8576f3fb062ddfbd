import { BuildReport, FunctionVersion } from "@fireworks/core";
import { z } from "zod";

export interface Namespace {
  name: string;
  /** `uuid:secret`. */
  key: string;
}

/** One version that built. It never changes once stored. */
export const Release = z.object({
  version: FunctionVersion,
  report: BuildReport,
  /** JSON text of what only controllers read, such as annotations and who may call. */
  definition: z.string(),
  /** The id of the version that was live when this one was deployed. */
  replaces: z.uuid().optional(),
  createdAt: z.int(),
});
export type Release = z.infer<typeof Release>;

/** One move of a function's live pointer. */
export interface LiveChange {
  versionId: string;
  version: string;
  at: number;
}

export interface ActivationFilter {
  namespace: string;
  name?: string | undefined;
  /** Bounds on `start`, both inclusive. */
  since?: number | undefined;
  upto?: number | undefined;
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
