import type { HostAssets, Settings } from "@fireworks/core";
import { isRootless } from "@fireworks/native";
import { ensureAgents } from "../image/guest-agents.ts";
import { chooseSandbox } from "./choose-sandbox.ts";
import { guestSetUp } from "./guest-set-up.ts";
import { packagesFor } from "./needed-packages.ts";
import { rootlessObstacle } from "./rootless.ts";
import { ensurePackages } from "./system-packages.ts";
import { ensureEnvironment, type Say } from "./toolchain.ts";

/** Installs and builds whatever the chosen sandbox lacks, saying what. When nothing is missing it is quick and silent. */
export async function setUpHost(settings: Settings, say: Say): Promise<HostAssets> {
  const wantsGuests = settings.vmm !== "process";
  const obstacle = wantsGuests && isRootless ? await rootlessObstacle(settings) : undefined;
  if (obstacle) throw obstacle;
  await ensurePackages(settings, say, packagesFor(settings));
  const prefixes = {
    nodePrefix: await ensureEnvironment(settings, say, "node"),
    pythonPrefix: await ensureEnvironment(settings, say, "python"),
  };
  const runtimes = { ...prefixes, agents: await ensureAgents(settings, say, prefixes) };
  if (!wantsGuests) return { ...runtimes, sandbox: { name: "process", accel: "none" } };
  const candidates = await guestSetUp(settings, say, runtimes);
  return { ...runtimes, sandbox: await chooseSandbox(settings, say, candidates) };
}
