/**
 * Data format 1 had no bundles. It installed a version's dependencies at each build, through a cache of folders in
 * `FW_HOME/dependencies`. Such a version's bundle is made from that folder, where it is still there, so that the
 * version goes on running the very packages that it ran.
 */
import { createHash } from "node:crypto";
import { createReadStream, existsSync } from "node:fs";
import { join } from "node:path";
import type { BuildLayers, LayerFile } from "./build-layers.ts";
import type { BuilderHost, BuildRequest } from "./host.ts";
import { runLayerTool } from "./run-layer-tool.ts";

const NAME_LENGTH = 16;

/** `inputs` is the JSON that format 1 named an install by, which runtimes/builder/src/format-1.ts works out. */
export async function layerFromOldCache(
  { settings, assets }: BuilderHost,
  { version, signal }: BuildRequest,
  layers: BuildLayers,
  inputs: AsyncIterable<Buffer>,
): Promise<LayerFile | undefined> {
  const scope = JSON.stringify([version.namespace, [assets.nodePrefix, assets.pythonPrefix]]);
  const hash = createHash("sha256").update(`[${scope},`);
  for await (const chunk of inputs) hash.update(chunk);
  const folder = join(settings.home, "dependencies", hash.update("]").digest("hex").slice(0, NAME_LENGTH));
  if (version.build || !existsSync(folder)) return undefined;

  const file = layers.scratchFile();
  await runLayerTool(["pack", folder, file], signal);
  return layers.receive(createReadStream(file));
}
