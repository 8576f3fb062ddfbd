import { chmod } from "node:fs/promises";
import { join } from "node:path";
import type { Helpers, Settings } from "@fireworks/core";
import { run } from "@fireworks/native";
import { make } from "./recipe.ts";
import { CHECKOUT, type Say } from "./toolchain.ts";

const source = (name: string): string => join(CHECKOUT, "packages/native/src", name);

export async function ensureHelpers(settings: Settings, say: Say, nodePrefix: string): Promise<Helpers> {
  const product = await make(settings, say, {
    name: "helpers",
    announcement: "Compiling the host's addon and helper programs",
    sources: ["packages/native/src/*.{c,h}"],
    async build(folder) {
      const asAddon = ["-shared", "-pthread", "-fPIC", "-fvisibility=hidden", "-I", join(nodePrefix, "include/node")];
      const addon = [...asAddon, "-o", join(folder, "addon.node"), source("addon.c"), source("page-cache.c")];
      await run("gcc", ["-O2", "-Wall", ...addon]);
      for (const name of ["pager", "launcher", "tether"]) {
        await run("gcc", ["-O2", "-Wall", "-o", join(folder, name), source(`${name}.c`)]);
        await chmod(join(folder, name), 0o755);
      }
    },
  });
  return {
    addon: join(product, "addon.node"),
    pager: join(product, "pager"),
    launcher: join(product, "launcher"),
    tether: join(product, "tether"),
  };
}
