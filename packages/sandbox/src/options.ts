import type { ApiAddress, HostAssets, Settings } from "@fireworks/core";
import type { Logger } from "pino";

export interface SandboxOptions {
  settings: Pick<Settings, "home" | "cgroups" | "egress" | "limits">;
  assets: HostAssets;
  apiAddress(): ApiAddress;
  log: Logger;
  /** For measuring the sandbox alone. */
  withoutCgroups?: boolean;
}
