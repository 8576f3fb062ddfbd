import type { HostAssets, Settings } from "@fireworks/core";
import type { GuestSupport, Sandbox } from "@fireworks/sandbox";
import type { Logger } from "pino";

/** All that it takes to make templates. */
export interface TemplateHost {
  settings: Settings;
  assets: HostAssets;
  sandbox: Sandbox;
  log: Logger;
}

/** One whose sandbox can take snapshots. */
export interface SnapshotHost extends TemplateHost {
  guests: GuestSupport;
}
