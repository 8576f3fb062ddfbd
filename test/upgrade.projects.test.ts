/**
 * The fixtures are a backup that the release of data format 1 wrote, its key, and the inputs by which that release named
 * two of the functions' installs in its cache. Both Node.js projects have a `build` script that fails, and the lock
 * file of `plain` does not agree with its manifest. Neither mattered to that release.
 */
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Installation } from "@fireworks/benchmarks";
import { parseSettings } from "@fireworks/core";
import { setUpHost } from "@fireworks/deploy";
import { cacheKey } from "@fireworks/native";
import { expect, test } from "vitest";

const FIXTURE = join(import.meta.dirname, "fixtures/format-1-projects");

test("a version of format 1 gets its bundle from the old cache, or else by the old rules, and keeps it", async () => {
  const { key, cacheInputs } = JSON.parse(readFileSync(`${FIXTURE}.json`, "utf8"));
  const { nodePrefix, pythonPrefix } = await setUpHost(parseSettings(process.env), console.error);
  const cached = (name) => `home/dependencies/${cacheKey(["guest", [nodePrefix, pythonPrefix]], cacheInputs[name])}`;
  await using fw = await Installation.create();
  await fw.write({
    "home/secrets.key": Buffer.from(key, "base64"),
    [`${cached("ranged")}/node_modules/ms/package.json`]: '{ "version": "as cached" }',
    [`${cached("pinned")}/six.py`]: '__version__ = "as cached"',
  });
  await fw.json("import", `${FIXTURE}.fw`);
  const answers = () => Promise.all(["ranged", "pinned", "plain"].map((name) => fw.call(name)));
  const expected = [{ ms: "as cached" }, { six: "as cached" }, { ms: "2.1.2" }];
  await fw.up();
  expect(await answers()).toEqual(expected);

  await fw.json("down");
  for (const cache of ["dependencies", "layers", "snapshots"]) rmSync(join(fw.home, cache), { recursive: true });
  fw.env.npm_config_registry = "http://127.0.0.1:9/";
  await fw.up();
  expect(await answers()).toEqual(expected);
});
