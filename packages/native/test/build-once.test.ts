import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith } from "../../../test/support/folder.ts";
import { buildOnce } from "../src/index.ts";

test("callers at the same time share one build", async () => {
  const path = join(folderWith(), "product");
  let builds = 0;
  await Promise.all(
    [1, 2, 3].map(() => buildOnce(path, async (folder) => writeFileSync(join(folder, `${++builds}`), ""))),
  );
  expect(readdirSync(path)).toEqual(["1"]);
});

test("a build that fails or is killed leaves no product, and the next clears up after it", async () => {
  const parent = folderWith({ "product.partial-killed/half": "" });
  const path = join(parent, "product");
  await expect(buildOnce(path, () => Promise.reject(new Error("broken")))).rejects.toThrow("broken");
  expect(existsSync(path)).toBe(false);
  await buildOnce(path, async () => {});
  expect(readdirSync(parent).sort()).toEqual(["product", "product.lock"]);
});
