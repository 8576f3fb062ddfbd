export { formatBench } from "./format-bench.ts";
export { Installation, SCRATCH } from "./installation.ts";
export { benchKafka, formatKafkaBench } from "./kafka-bench.ts";
export { runBench } from "./run-bench.ts";
export { formatSimulations, runSimulations } from "./scheduling/simulations.ts";
export { Applications } from "./serverlessbench/applications.ts";
export { benchApplications, formatApplicationsBench } from "./serverlessbench/bench.ts";
