import type { HostAssets, Layer, Settings } from "@fireworks/core";
import type { GuestSupport, Sandbox } from "@fireworks/sandbox";
import type { Logger } from "pino";

/** All that it takes to make templates. */
export interface TemplateHost {
  settings: Settings;
  assets: HostAssets;
  sandbox: Sandbox;
  /** Makes the image with compilers, on first need, and returns its path. */
  ensureBuildRoot(): Promise<string>;
  /** Likewise for a layer's folder. */
  ensureLayer(layer: Layer): Promise<string>;
  log: Logger;
}

/** One whose sandbox can take snapshots. */
export interface SnapshotHost extends TemplateHost {
  guests: GuestSupport;
}
