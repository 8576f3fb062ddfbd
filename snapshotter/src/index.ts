export { BootSandbox } from "./boot-sandbox.ts";
export { CODE_DRIVE } from "./build.ts";
export { type Call, invokeAgent, rehearse } from "./call.ts";
export { Guest } from "./guest.ts";
export { type MicroVmHost, openMicroVmHost } from "./host.ts";
export type { LogBuffer } from "./log-buffer.ts";
export { MicroVmSandbox } from "./microvm-sandbox.ts";
export { ProcessSandbox } from "./process-sandbox.ts";
export type { Clone, JobPlacement, Progress, Sandbox, Template, TemplateRequest } from "./sandbox.ts";
