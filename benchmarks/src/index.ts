export { formatBench } from "./format-bench.ts";
export { Installation } from "./installation.ts";
export { runBench } from "./run-bench.ts";
