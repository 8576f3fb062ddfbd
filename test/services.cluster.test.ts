import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Installation } from "@fireworks/benchmarks";
import { expect, onTestFinished, test } from "vitest";
import { CHECKOUT, eventually, isRunning } from "./support/platform.ts";
import { requireSealedNamespace } from "./support/sealed-world.ts";

test("the services' unit runs a command that starts again a service that dies, and stops it on SIGTERM", async () => {
  requireSealedNamespace();
  execFileSync("ip", ["link", "set", "lo", "up"]);
  await using host = await Installation.create();
  const unit = readFileSync(join(CHECKOUT, "deploy/systemd/fireworks-services.service"), "utf8");
  const words = /^ExecStart=\S+ (.*)$/m.exec(unit)[1].split(" ");
  const keeper = spawn(join(CHECKOUT, "fw"), [...words, "couchdb"], { env: host.env, stdio: "ignore" });
  const ended = once(keeper, "exit");
  onTestFinished(() => void keeper.kill());

  const servingPid = () =>
    eventually(async () => {
      await fetch("http://127.0.0.1:5984/");
      return JSON.parse(readFileSync(join(host.home, "services/couchdb/process.json"), "utf8")).pid;
    });
  const first = await servingPid();
  process.kill(first, "SIGKILL");
  await eventually(() => expect(isRunning(first)).toBe(false));
  const second = await servingPid();
  expect(isRunning(second)).toBe(true);
  keeper.kill();
  expect([await ended, isRunning(second)]).toEqual([[0, null], false]);
});
