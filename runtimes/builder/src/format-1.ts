/**
 * Finds what a version of data format 1 was running, in that format's cache of installed packages. The cache named each
 * install by its inputs as JSON, so they are worked out here exactly as they were then, down to the order of fields.
 */
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { annotate, locateEntry } from "@fireworks/annotator";
import type { BundleLayer } from "@fireworks/core";
import { readManifest } from "@fireworks/core/node-workspace";
import type { LayerFile } from "./gateway-client.ts";
import type { Job } from "./job.ts";
import { isAwsSdk } from "./node/aws-sdk.ts";
import { PROVIDED_PACKAGES, PYTHON } from "./python/environment.ts";
import { readRequirements } from "./python/requirements.ts";
import { Tree } from "./tree.ts";

const LOCK_FILES = ["npm-shrinkwrap.json", "package-lock.json", "yarn.lock"];

/** Leaves the packages in the root, and returns their layer. Returns nothing if the cache does not have them. */
export async function installFromOldCache(job: Job, entryFile: string | undefined): Promise<BundleLayer[] | undefined> {
  const { runtime, handler } = job.version;
  const entry = locateEntry({ runtime, root: job.source, entryFile, handler, isOfFormat1: true });
  const { imports, output } = await annotate({ runtime, root: job.source, entry, jit: false, python: PYTHON });
  rmSync(join(job.source, output), { recursive: true });
  const found = runtime === "python" ? await findPythonPackages(job, imports) : await findNodePackages(job, imports);
  if (found.length === 0) return undefined;

  return job.stage("take the cached dependencies", async () => {
    const tree = new Tree(job.place.root, job.gateway);
    await new Tree(join(tree.folder, runtime === "python" ? PROVIDED_PACKAGES : "."), job.gateway).reset(found);
    return [{ kind: "dependencies", ...(await tree.send(tree.list())) }];
  });
}

async function findNodePackages({ source, gateway, place }: Job, imports: string[]): Promise<LayerFile[]> {
  const isUploaded = existsSync(join(source, "node_modules"));
  const own = isUploaded ? {} : readManifest(source);
  const { dependencies, optionalDependencies, peerDependencies, peerDependenciesMeta, overrides, workspaces } = own;
  const declared = { ...peerDependencies, ...optionalDependencies, ...dependencies };
  const added = imports.filter(
    (name) => isAwsSdk(name) && !declared[name] && !existsSync(join(source, "node_modules", name)),
  );

  const wanted = { ...Object.fromEntries(added.map((name) => [name, "*"])), ...dependencies };
  const others = { optionalDependencies, peerDependencies, peerDependenciesMeta, overrides, workspaces };
  const manifest = dependencies ? { dependencies: wanted, ...others } : { ...others, dependencies: wanted };
  const locks = LOCK_FILES.filter((name) => existsSync(join(source, name)));
  const lockTexts = locks.map((name) => [name, readFileSync(join(source, name), "utf8")]);
  const inputs = isUploaded ? [manifest, "--install-strategy=shallow"] : [manifest, lockTexts, place.isGuest];
  const found = await gateway.findInstalledBefore(inputs);
  return found ? [found] : [];
}

async function findPythonPackages({ source, gateway }: Job, imports: string[]): Promise<LayerFile[]> {
  const hasRequirements = existsSync(join(source, "requirements.txt")) && !existsSync(join(source, "virtualenv"));
  const lines = hasRequirements ? readRequirements(source, "requirements.txt") : [];
  const required = lines.length > 0 ? await gateway.findInstalledBefore(lines) : undefined;
  if (lines.length > 0 && !required) return [];
  const isOwn = (name: string): boolean =>
    lines.some((line) => line.startsWith(name)) || existsSync(join(source, name));
  const lacksAwsSdk = ["boto3", "botocore"].some((name) => imports.includes(name)) && !isOwn("boto3");
  const awsSdk = lacksAwsSdk ? await gateway.findInstalledBefore(["boto3"]) : undefined;
  return [awsSdk, required].filter((layer) => layer !== undefined);
}
