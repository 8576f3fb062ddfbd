export { connectToOpenWhisk, onOpenWhisk } from "./contenders/openwhisk.ts";
export { faasdom } from "./faasdom.ts";
export { Installation, SCRATCH } from "./installation.ts";
export { formatReport } from "./report/text.ts";
export { runBench, type SuiteName } from "./run.ts";
export { Applications } from "./serverlessbench/applications.ts";
