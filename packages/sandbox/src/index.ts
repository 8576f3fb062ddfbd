export type { Agent, Reply } from "./agent/agent.ts";
export {
  type Call,
  callVariables,
  functionVariables,
  invokeAgent,
  rehearse,
  sendCall,
  timedOut,
} from "./agent/call.ts";
export { type AgentKind, GUEST_PATHS, guestVariables } from "./agent/command.ts";
export { expectOfPlatform } from "./agent/expect-of-platform.ts";
export { LogBuffer } from "./agent/log-buffer.ts";
export { CODE_FOLDER } from "./code.ts";
export { hostStampsClocks } from "./firecracker/clock-stamp.ts";
export { cgroupVersion, isCgroupWritable } from "./guest/cgroups.ts";
export { gVisorVersion, probeGVisor } from "./gvisor/probe.ts";
export * from "./machine.ts";
export { openSandbox } from "./open-sandbox.ts";
export type { SandboxOptions } from "./options.ts";
