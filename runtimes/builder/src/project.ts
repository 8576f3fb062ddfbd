import type { BundleLayer } from "@fireworks/core";
import type { Toolbox } from "./tools/toolbox.ts";

/** Something of the project's own that runs at every build, with the whole source in the root. */
export interface BuildStep {
  stage: string;
  run(tools: Toolbox): Promise<unknown>;
}

/** What is particular to building a Node.js or a Python project. */
export interface Project {
  /** Its own scripts. `--build` and `--no-build` replace those of `buildSteps`. */
  installSteps: BuildStep[];
  buildSteps: BuildStep[];
  /** Runs the project's own TypeScript compiler, if it has one. */
  compileStep?: BuildStep | undefined;
  /** Folders for the PATH of a `--build` command. */
  programFolders(): Promise<string[]>;
  /**
   * Returns the layers that the function runs with, and leaves them in the root. With `isForBuilding`, it leaves there
   * what a build needs as well.
   */
  install(isForBuilding: boolean): Promise<BundleLayer[]>;
  /** Lambda provides the AWS SDK, so functions that were written for it import the SDK without declaring it. */
  provideAwsSdk(imports: string[]): Promise<BundleLayer[]>;
}
