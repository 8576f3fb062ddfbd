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
  ["sandbox", "particle"],
  ["snapshotter", "deploy"],
  ["controller", "invoker"],
  ["benchmarks"],
  ["cli"],
];
const layerOf = (name) => LAYERS.findIndex((layer) => layer.includes(name));

const manifests = globSync("{*,packages/*}/package.json", { cwd: CHECKOUT });

test("imports point one way", () => {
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

// In the checkout a missing one is found among the root's development packages, which an installed copy lacks.
test.for(manifests.filter((path) => path.startsWith("packages/")))("%s names what its source imports", (manifest) => {
  const sources = globSync(`${dirname(manifest)}/src/**/*.ts`, { cwd: CHECKOUT });
  const imported = sources.flatMap((path) =>
    [...read(path).matchAll(/(?:\bfrom |\bimport\()"((?:@[\w-]+\/)?[a-z][\w.-]*)["/]/g)].map(([, name]) => name),
  );
  expect(Object.keys(JSON.parse(read(manifest)).dependencies ?? {})).toEqual(expect.arrayContaining(imported));
});
