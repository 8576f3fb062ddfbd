import { copyFile, mkdir } from "node:fs/promises";
import { join } from "node:path";
import type { Layer, Settings } from "@fireworks/core";
import { run } from "@fireworks/native";
import { make } from "../host/recipe.ts";
import { ensureEnvironment, type Say } from "../host/toolchain.ts";

/** SDL 2 opens SDL 3 as it loads, which ldd cannot see. */
const FILES: Record<Layer, string[]> = { ffmpeg: ["bin/ffmpeg", "bin/ffprobe", "lib/libSDL3.so.0"] };

/** Returns a folder with `bin` and `lib`: the layer's programs from conda-forge, and only the libraries that they load. */
export async function ensureLayer(settings: Settings, say: Say, layer: Layer): Promise<string> {
  const prefix = await ensureEnvironment(settings, say, layer);
  return make(settings, say, {
    name: `layer-${layer}`,
    announcement: `Building the ${layer} layer`,
    sources: ["deploy/image/layers.ts"],
    inputs: [prefix],
    async build(folder) {
      for (const name of ["bin", "lib"]) await mkdir(join(folder, name));
      for (const file of FILES[layer]) {
        await copyFile(join(prefix, file), join(folder, file));
        const libraries = await run("ldd", [join(prefix, file)]);
        for (const [, name = "", path = ""] of libraries.matchAll(/(\S+) => (.+) \(0x/g)) {
          if (path.startsWith(prefix)) await copyFile(path, join(folder, "lib", name));
        }
      }
      // A library that is missing should fail here, and not in a user's call.
      await run(join(folder, FILES[layer][0] as string), ["-version"]);
    },
  });
}
