export { formatBench } from "./format-bench.ts";
export { Installation, SCRATCH } from "./installation.ts";
export { runBench } from "./run-bench.ts";
