import { statSync } from "node:fs";
import { chmod } from "node:fs/promises";
import { join } from "node:path";
import { FwError, type GuestImage, type HostAssets, type Settings } from "@fireworks/core";
import { cacheKey, run } from "@fireworks/native";
import { chooseVmm } from "./choose-vmm.ts";
import { ensureAgents, ensureAgentsDrive } from "./guest-agents.ts";
import { ensureKernel } from "./guest-kernel.ts";
import { ensureRoot } from "./guest-root.ts";
import { probeKvm } from "./kvm.ts";
import { make } from "./recipe.ts";
import { COMPILER_PACKAGES, ensurePackages, MICROVM_PACKAGES } from "./system-packages.ts";
import { CHECKOUT, ensureEnvironment, type Say } from "./toolchain.ts";

export const ROOT_REMEDY = "Run it with sudo. To try a function with no isolation at all, set FW_VMM=process.";

/** Installs and builds whatever the chosen sandbox lacks, saying what. When nothing is missing it is quick and silent. */
export async function setUpHost(settings: Settings, say: Say): Promise<HostAssets> {
  const wantsMicroVms = settings.vmm !== "process";
  if (wantsMicroVms && process.getuid?.() !== 0) {
    const message = "MicroVMs need root, to make network namespaces and taps.";
    throw new FwError("HOST_UNSUPPORTED", message, { remedy: ROOT_REMEDY });
  }
  await ensurePackages(settings, say, { ...COMPILER_PACKAGES, ...(wantsMicroVms && MICROVM_PACKAGES) });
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
      const asAddon = ["-shared", "-fPIC", "-fvisibility=hidden", "-I", join(nodePrefix, "include/node")];
      const addon = [...asAddon, "-o", join(folder, "addon.node"), source("addon.c"), source("page-cache.c")];
      await run("gcc", ["-O2", "-Wall", ...addon]);
      await run("gcc", ["-O2", "-Wall", "-o", join(folder, "pager"), source("pager.c")]);
      await chmod(join(folder, "pager"), 0o755);
    },
  });
}
