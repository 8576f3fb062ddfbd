export { BootSandbox } from "./boot-sandbox.ts";
export { type Call, invokeAgent } from "./call.ts";
export { type MicroVmHost, openMicroVmHost } from "./host.ts";
export type { LogBuffer } from "./log-buffer.ts";
export { MicroVmSandbox } from "./microvm-sandbox.ts";
export { ProcessSandbox } from "./process-sandbox.ts";
export type { Clone, Progress, Sandbox, Template, TemplateRequest } from "./sandbox.ts";
