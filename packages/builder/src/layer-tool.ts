/**
 * A program of its own, so that the daemon's event loop never waits for many small files:
 *
 *     layer-tool.ts unpack FOLDER LAYER...
 *     layer-tool.ts pack FOLDER LAYER
 *
 * It prints nothing if it succeeds, and otherwise its failure as JSON.
 */
import { createReadStream, createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { MIB } from "@fireworks/core/limits";
import { listTree, packLayer, unpackLayers } from "@fireworks/native/layer-archive";

const [command, folder = "", ...files] = process.argv.slice(2);
try {
  if (command === "pack") {
    await pipeline(packLayer(folder, listTree(folder)), createWriteStream(files[0] ?? ""));
  } else {
    const layers = files.map((file) => async () => createReadStream(file, { highWaterMark: MIB }));
    await unpackLayers(layers, folder);
  }
} catch (error) {
  console.log(JSON.stringify({ isTooLarge: error instanceof RangeError, message: (error as Error).message }));
}
