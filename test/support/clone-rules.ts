import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";

export const FRESH = ["--fresh", "--spares", "0"];

/** For each key of the results, how many different values four clones gave. */
export async function variety(name, { fw }) {
  const results = await Promise.all([1, 2, 3, 4].map(() => fw.call(name)));
  return Object.fromEntries(Object.keys(results[0]).map((key) => [key, new Set(results.map((one) => one[key])).size]));
}

/** What must hold on every sandbox that takes snapshots. It needs no registry, since the lab has none. */
export function testCloneRules(platform) {
  test("what expires by any clock expires while it is in a snapshot", async () => {
    const source = `const [steady, fine, up] = [performance.now(), process.hrtime.bigint(), process.uptime()];
      const wall = Date.now();
      exports.main = ({ since }) => ({
        steady: performance.now() - steady >= since - wall,
        fine: Number(process.hrtime.bigint() - fine) / 1e6 >= since - wall,
        up: (process.uptime() - up) * 1000 >= since - wall,
        origin: performance.timeOrigin + performance.now() >= since,
      });`;
    await platform.deploy("clocks.js", source, "--no-warmup", ...FRESH);
    await sleep(6000);
    // A clock that stood still in the snapshot has not reached this moment.
    const since = Date.now() - 1000;
    expect(await platform.fw.call("clocks", { since })).toEqual({ steady: true, fine: true, up: true, origin: true });
  });

  test("a package that nobody has heard of makes different ids in each clone", async () => {
    const files = {
      "index.js":
        "const next = require('ids'), { word } = require('safe'); exports.main = () => ({ id: next(), word })",
      "node_modules/ids/index.js": "const prefix = Math.random(); let n = 0; module.exports = () => prefix + ':' + n++",
      "node_modules/safe/index.js": "exports.word = String(process.hrtime.bigint())",
    };
    const { snapshot } = await platform.deploy("ids", files, "--include", "node_modules", ...FRESH);
    expect(snapshot).toMatchObject({
      stage: "post-import",
      reason: expect.stringMatching(/has ids draw.*index\.js:1/),
    });
    // The safe package ran once, before the snapshot.
    expect(await variety("ids", platform)).toEqual({ id: 4, word: 1 });
  });

  test("the default sample's file is not in the snapshot", async () => {
    const source = `const fs = require("fs");
      exports.main = () => { fs.appendFileSync("/tmp/ledger", "x"); return { size: fs.statSync("/tmp/ledger").size } }`;
    const { snapshot } = await platform.deploy("ledger.js", source, ...FRESH);
    expect(snapshot).toMatchObject({ stage: "post-load", reason: expect.stringContaining("changed a file") });
    expect(await platform.fw.call("ledger")).toEqual({ size: 1 });
  });
}
