import type { HostAssets, Layer, Settings } from "@fireworks/core";
import type { Sandbox } from "@fireworks/sandbox";

/** What the builder needs of its host. */
export interface BuilderHost {
  settings: Settings;
  assets: HostAssets;
  sandbox: Sandbox;
  /** Makes the root image that has compilers, on first need, and returns its path. */
  ensureBuildRoot(): Promise<string>;
  /** Makes a layer's folder, on first need, and returns its path. */
  ensureLayer(layer: Layer): Promise<string>;
}
