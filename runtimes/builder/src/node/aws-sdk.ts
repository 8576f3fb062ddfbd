import { existsSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import type { BundleLayer } from "@fireworks/core";
import { CachedInstall } from "../cached-install.ts";
import type { Job } from "../job.ts";

export const isAwsSdk = (name: string): boolean => /^(?:aws-sdk|@aws-sdk\/[\w.-]+|@smithy\/[\w.-]+)$/.test(name);

/** Returns a layer of those of the SDK's packages that the function imports, and does not have. */
export async function provideAwsSdk(job: Job, imports: string[]): Promise<BundleLayer[]> {
  const missing = imports.filter((name) => isAwsSdk(name) && !isInstalled(job, name));
  if (missing.length === 0) return [];
  const folder = join(job.place.scratch, "aws-sdk");
  // Each package keeps its own dependencies inside it, so none clashes with one of the function's.
  const flags = [`--prefix=${folder}`, "--install-strategy=shallow", "--no-save", "--ignore-scripts"];
  const layer = await new CachedInstall(job, folder).ensure({
    stage: "install the AWS SDK",
    variant: missing,
    async install(tools) {
      await tools.run("npm", ["install", ...flags, ...missing], { cwd: folder, failsAs: "DEPENDENCIES_FAILED" });
      rmSync(join(folder, "node_modules/.package-lock.json"), { force: true });
    },
  });
  return [layer];
}

function isInstalled({ place, workFolder }: Job, name: string): boolean {
  for (let folder = workFolder; ; folder = dirname(folder)) {
    if (existsSync(join(place.root, folder, "node_modules", name))) return true;
    if (folder === ".") return false;
  }
}
