import { copyFile, mkdir } from "node:fs/promises";
import { basename, join } from "node:path";
import type { Layer, Settings } from "@fireworks/core";
import { run } from "@fireworks/native";
import { make } from "./recipe.ts";
import { ensureEnvironment, type Say } from "./toolchain.ts";

const PROGRAMS: Record<Layer, string[]> = { ffmpeg: ["ffmpeg", "ffprobe"] };

/** Returns a folder with `bin` and `lib`: the layer's programs from conda-forge, and only the libraries that they load. */
export async function ensureLayer(settings: Settings, say: Say, layer: Layer): Promise<string> {
  const prefix = await ensureEnvironment(settings, say, layer);
  return make(settings, say, {
    name: `layer-${layer}`,
    announcement: `Building the ${layer} layer`,
    sources: ["deploy/src/layers.ts"],
    inputs: [prefix],
    async build(folder) {
      for (const name of ["bin", "lib"]) await mkdir(join(folder, name));
      for (const program of PROGRAMS[layer].map((name) => join(prefix, "bin", name))) {
        await copyFile(program, join(folder, "bin", basename(program)));
        for (const [, name = "", path = ""] of (await run("ldd", [program])).matchAll(/(\S+) => (.+) \(0x/g)) {
          if (path.startsWith(prefix)) await copyFile(path, join(folder, "lib", name));
        }
      }
    },
  });
}
