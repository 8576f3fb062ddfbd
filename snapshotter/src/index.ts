export { type Call, invokeAgent, rehearse } from "./call.ts";
export { FreshTemplates } from "./fresh-templates.ts";
export type { SnapshotHost, TemplateHost } from "./host.ts";
export { openTemplates } from "./open-templates.ts";
export type { Clone, Progress, Template, TemplateRequest, Templates } from "./templates.ts";
