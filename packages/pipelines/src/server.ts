/** The parts that a controller runs. */
export { ObjectFolder } from "./objects/folder.ts";
export { isSignedBy } from "./objects/signed-urls.ts";
export { RunReport } from "./run-report.ts";
export { drawTimeline } from "./timeline.ts";
