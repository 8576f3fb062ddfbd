import type { BuildStages, FunctionVersion, GuestSize, HostAssets, Layer, Reuse, Settings } from "@fireworks/core";
import type { Checkpoint, Sandbox } from "@fireworks/sandbox";
import type { Store } from "@fireworks/store";

/** Snapshots of guests whose builder has started, so that a deploy boots nothing. */
export interface BuilderBases {
  ensure(
    kind: { tenant: string; runtime: "builder"; numba: false; size: GuestSize },
    stages: BuildStages,
    signal: AbortSignal,
  ): Promise<Checkpoint>;
}

/** What the builder needs of its host. */
export interface BuilderHost {
  settings: Settings;
  assets: HostAssets;
  sandbox: Sandbox;
  store: Pick<Store, "code" | "bundles" | "releases" | "secrets">;
  /** Absent where the sandbox has no guests. */
  bases: BuilderBases | undefined;
  /** Each of these three makes its thing on first need, and returns its path. This is the root that has the tools. */
  ensureBuildRoot(): Promise<string>;
  ensureUv(): Promise<string>;
  ensureLayer(layer: Layer): Promise<string>;
}

export interface BuildRequest {
  version: FunctionVersion;
  /** Those of the version's allow rules that stand at this moment. */
  allow: string[];
  reuse: Reuse;
  stages: BuildStages;
  signal: AbortSignal;
}
