import { readFileSync } from "node:fs";
import { MIB } from "@fireworks/core";
import { memoryOfTree, processTree } from "@fireworks/native";
import { describe, expect, test } from "vitest";
import { eventually, isRunning } from "../support/platform.ts";
import { limitsOf, statusOf } from "./host-view.ts";
import { machineContract } from "./machine.ts";
import { ask, SIZE, useProbeHost } from "./probe-host.ts";

const programOf = (pid) => readFileSync(`/proc/${pid}/cmdline`, "utf8").split("\0")[0];
const findIn = (pids, program) => pids.find((pid) => programOf(pid) === program);

describe("with control groups", () => {
  const probe = useProbeHost("gvisor");
  machineContract(probe, { hasGuests: true });

  test("all of a clone's processes are held to what admission counts", async () => {
    await using clone = await probe.start();
    const counted = SIZE.memoryMb + probe.host.sandbox.overheadMb;
    const pids = await processTree(clone.pid);
    expect(pids.length).toBeGreaterThan(4);
    for (const pid of pids) expect(limitsOf(pid)).toEqual({ memory: counted * MIB, cpuQuota: 150_000 });
    expect((await memoryOfTree(clone.pid)).proportionalMb).toBeLessThan(counted);
  });

  test("gVisor's kernel runs as an unprivileged user, under a seccomp filter", async () => {
    await using clone = await probe.start();
    const kernel = findIn(await processTree(clone.pid), "runsc-sandbox");
    expect(statusOf(kernel, "Uid")).not.toBe("0");
    expect([statusOf(kernel, "Seccomp"), statusOf(kernel, "NoNewPrivs")]).toEqual(["2", "1"]);
  });

  test.for(["the launcher", "runsc-sandbox", "runsc-gofer"])("no process outlives %s", async (victim) => {
    await using clone = await probe.start();
    await ask(clone, "startChild");
    const pids = await processTree(clone.pid);
    process.kill(victim === "the launcher" ? clone.pid : findIn(pids, victim), "SIGKILL");
    expect(await clone.agent.ended).toMatchObject({ code: "VMM_EXITED" });
    await eventually(() => expect(pids.filter(isRunning)).toEqual([]));
  });
});

describe("without control groups", () => {
  const probe = useProbeHost("gvisor", { withoutCgroups: true });

  test("a function that takes all the memory is still stopped, and told so", async () => {
    await using clone = await probe.start();
    await expect(ask(clone, "hoard")).rejects.toMatchObject({ code: "OUT_OF_MEMORY" });
  });
});
