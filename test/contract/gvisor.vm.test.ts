import { readFileSync, writeFileSync } from "node:fs";
import { MIB } from "@fireworks/core";
import { kilobytes, memoryOfTree, processTree } from "@fireworks/native";
import { describe, expect, test } from "vitest";
import { eventually, isRunning, jailsIn, standbysIn } from "../support/platform.ts";
import { limitsOf, statusOf } from "./host-view.ts";
import { machineContract } from "./machine.ts";
import { ask, SIZE, useProbeHost } from "./probe-host.ts";

const programOf = (pid) => readFileSync(`/proc/${pid}/cmdline`, "utf8").split("\0")[0];
const findIn = (pids, program) => pids.find((pid) => programOf(pid) === program);
const isStub = (pid) => statusOf(pid, "Threads") === "1";
/** How much of the guest's memory the agent's process has mapped. */
async function mappedMb({ pid }) {
  const stubs = (await processTree(pid)).filter(isStub);
  return Math.max(...stubs.map((stub) => Number(statusOf(stub, "RssShmem")))) / 1024;
}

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

  /** Waits until two have been made, and their kernels stand still. */
  async function restingStandbys() {
    await (await probe.start())[Symbol.asyncDispose]();
    return eventually(async () => {
      const pids = standbysIn(probe.host.settings.home).map(({ pid }) => pid);
      const kernels = await Promise.all(pids.map(async (pid) => findIn(await processTree(pid), "runsc-sandbox")));
      expect(kernels.map((kernel) => statusOf(kernel, "State"))).toEqual(["T", "T"]);
      return pids;
    });
  }

  test("a restore takes a sandbox that was made ahead, which gets that function's files, read-only", async () => {
    const standbys = await restingStandbys();
    await using clone = await probe.restore(probe.base);
    expect(standbys).toContain(clone.pid);
    await probe.load(clone);
    expect(await ask(clone, "echo", { text: "here" })).toEqual({ text: "here" });
    const gofer = findIn(await processTree(clone.pid), "runsc-gofer");
    expect(() => writeFileSync(`/proc/${gofer}/root/run/code/probe.cjs`, "")).toThrow("EROFS");
  });

  test("a standby that has died is not used, and leaves nothing", async () => {
    const standbys = await restingStandbys();
    for (const pid of standbys) process.kill(pid, "SIGKILL");
    await eventually(() => expect(jailsIn(probe.host.settings.home)).toEqual([]));
    await using clone = await probe.start();
    expect(await ask(clone, "echo", { text: "here" })).toEqual({ text: "here" });
  });

  test("a spare maps its pages, and the threads that share them count them once", async () => {
    await using clone = await probe.start();
    await ask(clone, "startThread");
    const pssOf = (pid) => kilobytes(readFileSync(`/proc/${pid}/smaps_rollup`, "utf8"), "Pss") / 1024;
    const before = await mappedMb(clone);
    // It gives up after a moment, which on a busy host may be too soon.
    await eventually(async () => {
      await clone.mapPages();
      expect(await mappedMb(clone)).toBeGreaterThan(before + 4);
    });
    await eventually(async () => {
      const ofEveryProcess = (await processTree(clone.pid)).reduce((total, pid) => total + pssOf(pid), 0);
      const { proportionalMb } = await memoryOfTree(clone.pid);
      expect(proportionalMb).toBeLessThan(ofEveryProcess - 5);
      expect(proportionalMb).toBeGreaterThan(await mappedMb(clone));
    });
  });

  test("mapping a spare's pages does not fill a large table that is mostly unwritten", async () => {
    await using clone = await probe.start();
    await ask(clone, "holdSparseTable");
    await clone.mapPages();
    // The table alone has 150 MB.
    expect(await mappedMb(clone)).toBeLessThan(60);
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
