/** Lambda unpacks a function's layers into /opt. Here they are in a folder of the function's own. */
import { existsSync } from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import type { LAMBDA_LAYERS_FOLDER } from "@fireworks/core";

const FOLDER: typeof LAMBDA_LAYERS_FOLDER = ".opt";

export const layerPackages = (root: string): string => path.join(root, FOLDER, "nodejs/node_modules");

/** For an import that was not found: where in the layers it may be, and the URL to resolve it from. */
export function inLayers(specifier: string, root: string): [specifier: string, from: string] {
  const from = pathToFileURL(path.join(root, FOLDER, "nodejs/index.js")).href;
  return [specifier.replace(/^\/opt\//, `${path.join(root, FOLDER)}/`), from];
}

export function addLayerPrograms(root: string): void {
  const programs = path.join(root, FOLDER, "bin");
  if (existsSync(programs)) process.env.PATH = `${process.env.PATH}:${programs}`;
}
