import { join } from "node:path";
import type { Settings } from "@fireworks/core";
import { extractDebian } from "./debian.ts";
import { make } from "./recipe.ts";
import { ensurePackages } from "./system-packages.ts";
import type { Say } from "./toolchain.ts";

/** Installs what benchmarks compare with: bubblewrap, and Debian 13's runsc, whose path it returns. */
export async function ensureGVisor(settings: Settings, say: Say): Promise<string> {
  await ensurePackages(settings, say, { bubblewrap: "bwrap" });
  const product = await make(settings, say, {
    name: "gvisor",
    announcement: "Fetching gVisor from Debian 13",
    sources: [],
    build: (folder) => extractDebian(["runsc"], join(folder, "files")),
  });
  return join(product, "files/usr/bin/runsc");
}
