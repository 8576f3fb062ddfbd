import type { Settings } from "@fireworks/core";
import { z } from "zod";
import type { Say } from "../host/toolchain.ts";

/** Where the services listen, and CouchDB's password. These are chosen at the first start, and kept. */
export const Plan = z.object({
  host: z.ipv4(),
  kafkaPort: z.int(),
  kafkaControllerPort: z.int(),
  couchdbPort: z.int(),
  couchdbPassword: z.string(),
});
export type Plan = z.infer<typeof Plan>;

export interface Command {
  program: string;
  args: string[];
  env?: Record<string, string>;
}

export interface Service {
  title: string;
  /** Installs it if need be, and writes its configuration into `folder`, where it runs. */
  prepare(settings: Settings, say: Say, folder: string, plan: Plan): Promise<Command>;
  /** `log` is what it has written since it was started. */
  isReady(plan: Plan, log: string): Promise<boolean> | boolean;
  variables(plan: Plan): Record<string, string>;
}
