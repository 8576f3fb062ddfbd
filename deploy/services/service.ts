import type { Settings } from "@fireworks/core";
import { z } from "zod";
import type { Say } from "../host/toolchain.ts";
import type { Certificate } from "./certificate.ts";

/** Where the services listen, and their passwords. These are chosen at the first start, and kept. */
export const Plan = z.object({
  host: z.ipv4(),
  kafkaPort: z.int(),
  kafkaControllerPort: z.int(),
  kafkaPassword: z.string(),
  couchdbPort: z.int(),
  couchdbPassword: z.string(),
});
export type Plan = z.infer<typeof Plan>;

/** The plan as the services run by it. Beyond loopback they use TLS. */
export type Setting = Plan & { tls: Certificate | undefined };

export interface Command {
  program: string;
  args: string[];
  env?: Record<string, string>;
}

export interface Service {
  title: string;
  /** Installs it if need be, and writes its configuration into `folder`, where it runs. */
  prepare(settings: Settings, say: Say, folder: string, setting: Setting): Promise<Command>;
  /** `log` is what it has written since it was started. */
  isReady(setting: Setting, log: string): Promise<boolean> | boolean;
  variables(setting: Setting): Record<string, string>;
}
