import type { BuildStages, HostAssets } from "@fireworks/core";
import type { DependencyCache } from "./cache.ts";

export interface BuildCommand {
  /** The build sees a copy of it as its working folder. */
  folder: string;
  /** The program's path is the guest's. */
  argv: string[];
  env: Record<string, string>;
  /** A loopback port of the host that the build may reach. */
  hostPort?: number;
}

/** Runs code that came with a dependency, and returns a folder of the files that it wrote. */
export type RunInBuildVm = (command: BuildCommand) => Promise<string>;

/** All that installing one function's dependencies needs. */
export interface DependencyInstall {
  assets: HostAssets;
  /** The function's folder. */
  root: string;
  /** An empty folder, removed afterwards. */
  scratch: string;
  /** The packages that the user's own code imports. */
  imports: string[];
  cache: DependencyCache;
  /** Absent where there are no VMs. */
  build: RunInBuildVm | undefined;
  stages: BuildStages;
  signal: AbortSignal;
  warn(warning: string): void;
}
