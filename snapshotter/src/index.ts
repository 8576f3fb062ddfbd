export { Bases } from "./bases.ts";
export { FreshTemplates } from "./fresh-templates.ts";
export type { SnapshotHost, TemplateHost } from "./host.ts";
export { openTemplates } from "./open-templates.ts";
export { type Lessons, MAX_LEARNING_ROUNDS, NO_LESSONS, Profiles } from "./profiles.ts";
export type { Clone, Template, TemplateRequest, Templates } from "./templates.ts";
