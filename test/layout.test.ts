import { globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";

const CHECKOUT = join(import.meta.dirname, "..");
const read = (path) => readFileSync(join(CHECKOUT, path), "utf8");

/** Each may import only from the layers before its own. */
const LAYERS = [
  ["core"],
  ["native", "bus", "store", "placement", "console"],
  ["network", "annotator", "delivery", "sprocket"],
  ["microvm", "particle"],
  ["snapshotter", "deploy"],
  ["controller", "invoker"],
  ["benchmarks"],
  ["cli"],
];
const layerOf = (name) => LAYERS.findIndex((layer) => layer.includes(name));

test("imports point one way", () => {
  const manifests = globSync("{*,packages/*}/package.json", { cwd: CHECKOUT });
  const upward = manifests.flatMap((manifest) => {
    const own = JSON.parse(read(manifest)).name.split("/")[1];
    const sources = globSync(`${dirname(manifest)}/{src,node}/**/*.ts`, { cwd: CHECKOUT });
    const imported = new Set(
      sources.flatMap((path) => [...read(path).matchAll(/"@fireworks\/(\w+)/g)].map(([, name]) => name)),
    );
    return [...imported]
      .filter((name) => layerOf(name) < 0 || layerOf(name) >= layerOf(own))
      .map((name) => `${own} -> ${name}`);
  });
  expect([manifests.length > 10, upward]).toEqual([true, []]);
});
