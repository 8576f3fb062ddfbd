import { globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";

const CHECKOUT = join(import.meta.dirname, "..");
const read = (path) => readFileSync(join(CHECKOUT, path), "utf8");

const manifests = globSync("{*,packages/*}/package.json", { cwd: CHECKOUT });

// In the checkout a missing one is found among the root's development packages, which an installed copy lacks.
test.for(manifests.filter((path) => path.startsWith("packages/")))("%s names what its source imports", (manifest) => {
  const sources = globSync(`${dirname(manifest)}/src/**/*.ts`, { cwd: CHECKOUT });
  const imported = sources.flatMap((path) =>
    [...read(path).matchAll(/(?:\bfrom |\bimport\()"((?:@[\w-]+\/)?[a-z][\w.-]*)["/]/g)].map(([, name]) => name),
  );
  expect(Object.keys(JSON.parse(read(manifest)).dependencies ?? {})).toEqual(expect.arrayContaining(imported));
});
