import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, rmdirSync } from "node:fs";
import { basename, join } from "node:path";
import { Installation } from "@fireworks/benchmarks";
import { cgroupVersion } from "@fireworks/sandbox";
import { expect, onTestFinished, test } from "vitest";
import { CHECKOUT } from "./support/platform.ts";

test("under a unit with Delegate=, guests' control groups are inside the unit's", async () => {
  const text = readFileSync(join(CHECKOUT, "deploy/systemd/fireworks@.service"), "utf8");
  expect(text).toMatch(/^Delegate=yes$/m);
  const fw = await Installation.create({ FW_CGROUPS: /FW_CGROUPS=(\w+)/.exec(text)[1] });
  const unit = `${basename(fw.folder)}.service`;
  const groups = (cgroupVersion() === 2 ? [""] : ["memory", "cpu"]).map((name) => join("/sys/fs/cgroup", name, unit));
  const inside = (group) => readdirSync(group, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  onTestFinished(async () => {
    await fw[Symbol.asyncDispose]();
    for (const group of groups) {
      for (const { name } of inside(group)) rmdirSync(join(group, name));
      rmdirSync(group);
    }
  });
  for (const group of groups) mkdirSync(group);

  const enter = 'fw=$1; shift; for group; do echo $$ >"$group/cgroup.procs"; done; exec "$fw" up';
  const options = { env: fw.env, timeout: 600_000, encoding: "utf8" };
  const started = spawnSync("sh", ["-c", enter, "sh", join(CHECKOUT, "fw"), ...groups], options);
  expect(started.status, started.stderr).toBe(0);
  await fw.up();
  await fw.write({ "f.js": "exports.main = () => ({})" });
  await fw.deploy("f.js", "--no-warmup", "--spares", "0");
  await fw.call("f");

  const [pid] = await fw.vmmPids();
  const own = readFileSync(`/proc/${pid}/cgroup`, "utf8").split("\n");
  expect(own.filter((line) => line.includes(`:/${unit}/fireworks-`))).toHaveLength(groups.length);
});
