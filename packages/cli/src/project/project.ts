/** What a project file or a template comes to. */
import type { FunctionPlan } from "./deploy.ts";

export interface Project {
  functions: FunctionPlan[];
  sequences: { name: string; steps: string[]; cron?: string | undefined }[];
  /** What the user should know of how the file was read. */
  notes?: string[];
}
