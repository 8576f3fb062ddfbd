/** Packs Lambda's layers with a function, laid over each other as they would be in /opt. */
import { existsSync, statSync } from "node:fs";
import { join, posix } from "node:path";
import { FwError, LAMBDA_LAYERS_FOLDER, LAYER_MANIFESTS_FOLDER, type Runtime } from "@fireworks/core";
import type { Addition } from "./pack-folder.ts";

const MANIFESTS: Record<Runtime, string[]> = {
  nodejs: ["package.json", "package-lock.json"],
  python: ["requirements.txt"],
};

export interface LambdaLayer {
  path: string;
  /** The runtime's folder, if the layer's files belong in that and are not there yet. */
  folder?: Runtime | undefined;
}

export function additionsOf(layers: LambdaLayer[], runtime: Runtime): Addition[] {
  return layers.flatMap(({ path, folder = "" }, index): Addition[] => {
    if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) {
      throw new FwError("BAD_REQUEST", `The layer ${path} is not a folder.`, { remedy: "If it is a zip, unpack it." });
    }
    const whole = { from: path, to: posix.join(LAMBDA_LAYERS_FOLDER, folder) };
    const home = folder ? path : join(path, runtime);
    const [manifest = ""] = MANIFESTS[runtime];
    // A Python layer that is packed by hand has its packages beside any list of them.
    const isInstalled = runtime === "python" ? !folder : existsSync(join(home, "node_modules"));
    if (isInstalled || !existsSync(join(home, manifest))) return [whole];
    const present = MANIFESTS[runtime].filter((name) => existsSync(join(home, name)));
    return [
      whole,
      ...present.map((name) => ({ from: join(home, name), to: `${LAYER_MANIFESTS_FOLDER}/${index}/${name}` })),
    ];
  });
}
