import { statSync } from "node:fs";
import { chmod } from "node:fs/promises";
import { join } from "node:path";
import type { GuestImage, HostAssets, Settings } from "@fireworks/core";
import { cacheKey, isRootless, run } from "@fireworks/native";
import { chooseVmm } from "./choose-vmm.ts";
import { ensureAgents, ensureAgentsDrive } from "./guest-agents.ts";
import { ensureKernel } from "./guest-kernel.ts";
import { ensureRoot } from "./guest-root.ts";
import { probeKvm } from "./kvm.ts";
import { make } from "./recipe.ts";
import { packagesFor, rootlessObstacle } from "./rootless.ts";
import { ensurePackages } from "./system-packages.ts";
import { CHECKOUT, ensureEnvironment, type Say } from "./toolchain.ts";

/** Installs and builds whatever the chosen sandbox lacks, saying what. When nothing is missing it is quick and silent. */
export async function setUpHost(settings: Settings, say: Say): Promise<HostAssets> {
  const wantsMicroVms = settings.vmm !== "process";
  const obstacle = wantsMicroVms && isRootless && (await rootlessObstacle());
  if (obstacle) throw obstacle;
  await ensurePackages(settings, say, packagesFor(settings));
  const prefixes = {
    nodePrefix: await ensureEnvironment(settings, say, "node"),
    pythonPrefix: await ensureEnvironment(settings, say, "python"),
  };
  const agents = await ensureAgents(settings, say, prefixes);
  if (!wantsMicroVms) return { ...prefixes, agents };

  const boot = await ensureKernel(settings, say);
  const files = {
    kernel: join(boot, "vmlinux"),
    initrd: join(boot, "initrd"),
    rootDrive: await ensureRoot(settings, say, prefixes),
    agentsDrive: await ensureAgentsDrive(settings, agents),
  };
  // One recipe can give different files on different days, and a snapshot fits only the very files it was made on.
  const id = cacheKey(Object.values(files).map((path) => [path, statSync(path).mtimeMs]));
  const image: GuestImage = { id, ...files };
  const helpers = await ensureHelpers(settings, say, prefixes.nodePrefix);
  const vmm = await chooseVmm(settings, say, await probeKvm(settings, say, image));
  return {
    ...prefixes,
    agents,
    microvm: { image, vmm, addon: join(helpers, "addon.node"), pager: join(helpers, "pager") },
  };
}

/** Returns a folder with `addon.node` and `pager`. */
function ensureHelpers(settings: Settings, say: Say, nodePrefix: string): Promise<string> {
  const source = (name: string): string => join(CHECKOUT, "packages/native/src", name);
  return make(settings, say, {
    name: "helpers",
    announcement: "Compiling the host's addon and pager",
    sources: ["packages/native/src/*.{c,h}"],
    async build(folder) {
      const asAddon = ["-shared", "-pthread", "-fPIC", "-fvisibility=hidden", "-I", join(nodePrefix, "include/node")];
      const addon = [...asAddon, "-o", join(folder, "addon.node"), source("addon.c"), source("page-cache.c")];
      await run("gcc", ["-O2", "-Wall", ...addon]);
      await run("gcc", ["-O2", "-Wall", "-o", join(folder, "pager"), source("pager.c")]);
      await chmod(join(folder, "pager"), 0o755);
    },
  });
}
