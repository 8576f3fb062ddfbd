import { join } from "node:path";

export { s3Objects } from "./objects/s3.ts";
export { platformObjects } from "./objects/signed-urls.ts";
export type { ObjectStore } from "./objects/store.ts";
export { type RunOptions, runPipeline } from "./run.ts";
export type { RunReport } from "./run-report.ts";
export { BUILT_IN_FUNCTION, type Pipeline, parsePipespec } from "./spec.ts";
export { drawTimeline } from "./timeline.ts";

/** The source of the function that runs the built-in stages. */
export const STAGES_FOLDER = join(import.meta.dirname, "../../../runtimes/pipeline-stages");
