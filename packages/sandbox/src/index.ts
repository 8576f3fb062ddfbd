export { Agent, type AgentListener, type AgentTransport, type LogStream, type Reply } from "./agent.ts";
export { cgroupVersion, isCgroupWritable } from "./cgroups.ts";
export * from "./contract.ts";
export { InitLink } from "./init-link.ts";
export { openVmm, type VmmOptions } from "./open-vmm.ts";
export { startProcessAgent } from "./process-agent.ts";
