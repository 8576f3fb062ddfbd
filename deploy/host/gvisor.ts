import { existsSync, readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { FwError, type GVisorAssets, type Settings } from "@fireworks/core";
import { isRootless, USER_ID } from "@fireworks/native";
import { probeGVisor } from "@fireworks/sandbox";
import { extractDebian } from "../image/debian.ts";
import { make, productPath, type Recipe } from "./recipe.ts";
import { findProgram, missingPackages, ROOTLESS_GVISOR_PACKAGES } from "./system-packages.ts";
import type { Say } from "./toolchain.ts";

export const GVISOR_NEEDS =
  "gVisor needs user, mount and PID namespaces, seccomp and ptrace. A container needs --privileged.";
const IN_PACKAGE = "files/usr/bin/runsc";

/** Debian 13's, so that every host has the same one, whatever its own distribution offers. */
const RUNSC: Recipe = {
  name: "gvisor",
  announcement: "Fetching gVisor from Debian 13",
  sources: [],
  build: (folder) => extractDebian(["runsc"], join(folder, "files")),
};

/** What FW_RUNSC names, or else Debian's if it has been fetched. */
export function findRunsc(settings: Settings): string | undefined {
  if (!settings.runsc) {
    const fetched = join(productPath(settings, RUNSC), IN_PACKAGE);
    return existsSync(fetched) ? fetched : undefined;
  }
  const named = findProgram(settings.runsc);
  if (named) return resolve(named);
  throw new FwError("HOST_UNSUPPORTED", `FW_RUNSC names ${settings.runsc}, which is no program.`, {
    remedy: "Point FW_RUNSC at gVisor's runsc, or unset it.",
  });
}

export async function ensureRunsc(settings: Settings, say: Say): Promise<string> {
  const named = settings.runsc ? findRunsc(settings) : undefined;
  return named ?? join(await make(settings, say, RUNSC), IN_PACKAGE);
}

/** Why gVisor cannot run here, as far as that shows without starting a guest. */
export function gVisorObstacle(): FwError | undefined {
  const missing = isRootless ? missingPackages(ROOTLESS_GVISOR_PACKAGES).join(" ") : "";
  if (!missing) return undefined;
  return new FwError("HOST_UNSUPPORTED", `Without root, gVisor needs the package ${missing}.`, {
    remedy: `Run: sudo apt-get install ${missing}`,
  });
}

/** A success holds until the host reboots. A failure leaves no product, so it is tried again at each start. */
function verdictRecipe(runsc: string): Omit<Recipe, "build"> {
  const boot = readFileSync("/proc/sys/kernel/random/boot_id", "utf8");
  return {
    name: "gvisor-verdict",
    announcement: "Checking that gVisor can run a guest",
    sources: ["packages/native/src/launcher.c", "packages/sandbox/src/gvisor/{bundle,runsc}.ts"],
    inputs: [runsc, statSync(runsc).mtimeMs, USER_ID, boot],
  };
}

export const hasRunGuest = (settings: Settings, runsc: string): boolean =>
  existsSync(productPath(settings, verdictRecipe(runsc)));

/** Boots a guest, since a container or a hardened host may forbid what gVisor needs. */
async function tryGuest(assets: GVisorAssets): Promise<void> {
  try {
    await probeGVisor(assets);
  } catch (cause) {
    const error = FwError.from(cause);
    if (error.code === "HOST_UNSUPPORTED" || error.code === "DISK_FULL") throw error;
    throw new FwError("HOST_UNSUPPORTED", `gVisor cannot run a guest here: ${error.message}`, {
      remedy: GVISOR_NEEDS,
      cause,
    });
  }
}

export async function setUpGVisor(
  settings: Settings,
  say: Say,
  guest: Pick<GVisorAssets, "helpers" | "rootDrive" | "agents">,
): Promise<GVisorAssets> {
  const obstacle = gVisorObstacle();
  if (obstacle) throw obstacle;
  const assets: GVisorAssets = { name: "gvisor", accel: "native", runsc: await ensureRunsc(settings, say), ...guest };
  await make(settings, say, { ...verdictRecipe(assets.runsc), build: () => tryGuest(assets) });
  return assets;
}
