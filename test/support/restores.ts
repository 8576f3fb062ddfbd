import { closeSync, globSync, openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { evictFromPageCache } from "@fireworks/native";
import { expect, test } from "vitest";
import { eventually } from "./platform.ts";
import { hostAddon } from "./sandbox-host.ts";

/** Its answer depends on pages that no sample touches. */
export const TABLE = `
  const table = new Uint32Array(4 * 2 ** 20);
  for (let page = 0; page < 4096; page++) table[page * 1024] = page;
  let calls = 0;
  exports.main = ({ pages = 1 }) => {
    let total = 0;
    for (let page = 0; page < pages; page++) total += table[page * 1024]++;
    return { total, calls: ++calls };
  };`;
export const WHOLE_TABLE = { pages: 4096 };
export const FIRST_ANSWER = { total: (4095 * 4096) / 2, calls: 1 };

export function snapshotsIn(home) {
  return globSync("snapshots/*", { cwd: home }).map((path) => ({
    folder: join(home, path),
    ...JSON.parse(readFileSync(join(home, path, "manifest.json"), "utf8")).details,
  }));
}

/** The same on either VMM. It must be the platform's first deploy. */
export function testPrefetch(platform) {
  test("a restore from disk prefetches the recorded working set, and answers rightly beyond it", async () => {
    const { snapshot } = await platform.deploy("table.js", TABLE, "--no-warmup", "--fresh", "--spares", "0");
    expect(snapshot).toMatchObject({ restore: "prefetch" });
    expect(snapshot.workingSetBytes).toBeGreaterThan(4 * 2 ** 20);
    const [{ folder, workingSet }] = snapshotsIn(platform.fw.home);
    expect(workingSet.length).toBeGreaterThan(1);

    const addon = await hostAddon();
    using stack = new DisposableStack();
    const file = stack.adopt(openSync(join(folder, "memory"), "r"), closeSync);
    const firstPages = workingSet.flat().filter((_, at) => at % 2 === 0);
    const uncached = (cached = addon.cachedPages(file)) => firstPages.filter((page) => !(cached[page] & 1));
    await eventually(async () => {
      await evictFromPageCache(addon, join(folder, "memory"));
      expect(uncached()).toEqual(firstPages);
    });
    await eventually(async () => {
      expect(await platform.fw.call("table", WHOLE_TABLE)).toEqual(FIRST_ANSWER);
      expect(uncached()).toEqual([]);
    });
  });
}
