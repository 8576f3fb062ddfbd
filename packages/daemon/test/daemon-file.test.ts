import { spawn } from "node:child_process";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { folderWith } from "../../../test/support/folder.ts";
import { announceDaemon, findCrashed, findDaemon, withdrawDaemon } from "../src/daemon-file.ts";
import { stopDaemon } from "../src/stop-daemon.ts";

test("finds the daemon of this home, and not of a copy", () => {
  const home = folderWith();
  const copy = folderWith();
  announceDaemon({ home, egress: "off", drainMs: 0 }, "all", { url: "url", key: "key" });
  copyFileSync(join(home, "daemon.json"), join(copy, "daemon.json"));
  expect(findDaemon(home)).toMatchObject({ pid: process.pid, endpoint: { key: "key" } });
  expect(findDaemon(copy)).toBeUndefined();
  withdrawDaemon(home);
  expect([findDaemon(home), findCrashed(home)]).toEqual([undefined, undefined]);
});

test("never signals another process that got the daemon's pid", async () => {
  const home = folderWith();
  const bystander = spawn("sleep", ["60"]);
  onTestFinished(() => bystander.kill());
  announceDaemon({ home, egress: "off", drainMs: 0 }, "all");
  const file = join(home, "daemon.json");
  writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file, "utf8")), pid: bystander.pid }));
  expect([await stopDaemon(home), findCrashed(home).pid, bystander.signalCode]).toEqual([
    undefined,
    bystander.pid,
    null,
  ]);
});
