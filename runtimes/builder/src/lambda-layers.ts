/** A Lambda layer that comes as a manifest has its packages installed where Lambda's runtimes would look for them. */
import { cpSync, existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { LAMBDA_LAYERS_FOLDER, LAYER_MANIFESTS_FOLDER } from "@fireworks/core";
import type { Job } from "./job.ts";
import type { BuildStep } from "./project.ts";
import { Uv } from "./python/uv.ts";
import type { Toolbox } from "./tools/toolbox.ts";

export function layerSteps(job: Job): BuildStep[] {
  const manifests = join(job.source, LAYER_MANIFESTS_FOLDER);
  if (!existsSync(manifests)) return [];
  const install = job.version.runtime === "python" ? installForPython : installForNode;
  return readdirSync(manifests).map((name) => ({
    stage: "install a layer",
    run: (tools) => install(job, tools, join(job.place.root, LAYER_MANIFESTS_FOLDER, name)),
  }));
}

function installForPython({ place }: Job, tools: Toolbox, folder: string): Promise<void> {
  const target = join(place.root, LAMBDA_LAYERS_FOLDER, "python");
  return new Uv(tools, place).installInto(target, `--requirement=${join(folder, "requirements.txt")}`);
}

async function installForNode({ place }: Job, tools: Toolbox, folder: string): Promise<void> {
  const command = existsSync(join(folder, "package-lock.json")) ? "ci" : "install";
  await tools.run("npm", [command, "--omit=dev"], { cwd: folder, failsAs: "DEPENDENCIES_FAILED" });
  const installed = join(folder, "node_modules");
  if (!existsSync(installed)) return;
  const target = join(place.root, LAMBDA_LAYERS_FOLDER, "nodejs/node_modules");
  cpSync(installed, target, { recursive: true, verbatimSymlinks: true });
  rmSync(installed, { recursive: true });
}
