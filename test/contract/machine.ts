import { readdirSync, readlinkSync, statSync } from "node:fs";
import { link, readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { crc32 } from "node:zlib";
import { parseAllowRule } from "@fireworks/core";
import { processTree } from "@fireworks/native";
import { expect, test } from "vitest";
import { eventually, isRunning, recorder } from "../support/platform.ts";
import { ask } from "./probe-host.ts";

async function digest({ folder }) {
  let sum = 0;
  for (const name of (await readdir(folder)).sort()) sum = crc32(await readFile(join(folder, name)), sum);
  return sum;
}

/** What every machine must do. `probe` comes from `useProbeHost`. */
export function machineContract(probe, { hasGuests }) {
  test("a call's answer and its output come back", async () => {
    await using machine = await probe.start({ inbox: "mine" });
    expect(await ask(machine, "echo", { text: "Grâce" })).toEqual({ text: "Grâce" });
    const lines = machine.logs.take();
    expect(lines).toHaveLength(2);
    expect(lines.join("\n")).toContain("stdout: out Grâce");
    expect(lines.join("\n")).toContain("stderr: err Grâce");
    expect([machine.inbox, await machine.exhaustion()]).toEqual(["mine", undefined]);
  });

  test("a function that exits ends its agent with its status", async () => {
    await using machine = await probe.start();
    const exited = { code: "FUNCTION_EXITED", message: expect.stringContaining("status 3") };
    await expect(ask(machine, "exit")).rejects.toMatchObject(exited);
  });

  test("disposing ends every process of the machine", async () => {
    const machine = await probe.start();
    await ask(machine, "startChild");
    const pids = await processTree(machine.pid);
    await machine[Symbol.asyncDispose]();
    expect(isRunning(machine.pid)).toBe(false);
    await eventually(() => expect(pids.filter(isRunning)).toEqual([]));
  });

  test("a machine that is killed ends its agent with a named error", async () => {
    await using machine = await probe.start();
    process.kill(machine.pid, "SIGKILL");
    const code = hasGuests ? "VMM_EXITED" : "FUNCTION_EXITED";
    expect(await machine.agent.ended).toMatchObject({ code, message: expect.stringContaining("SIGKILL") });
  });

  test("the plan's signal ends the machine", async () => {
    const stop = new AbortController();
    await using machine = await probe.start({ signal: stop.signal });
    stop.abort();
    await machine.agent.ended;
    await eventually(() => expect(isRunning(machine.pid)).toBe(false));
  });

  if (hasGuests) {
    guestContract(probe);
    return;
  }
  test("what needs a guest is refused by name", async () => {
    await using machine = await probe.start();
    expect([probe.host.sandbox.guests, probe.host.sandbox.isBoundary]).toEqual([undefined, false]);
    for (const step of ["seal", "checkpoint", "mountSystem"]) {
      await expect(machine[step]()).rejects.toMatchObject({ code: "BAD_SETTING" });
    }
  });
}

function guestContract(probe) {
  test("clones start from the snapshot's memory and files, and keep their changes to themselves", async () => {
    const before = await digest(probe.loaded);
    await using one = await probe.start();
    await using other = await probe.start();
    expect(await ask(one, "note", { text: "a" })).toEqual({ calls: 2, notes: "before;a;" });
    expect(await ask(other, "note", { text: "b" })).toEqual({ calls: 2, notes: "before;b;" });
    expect(await ask(one, "note", { text: "c" })).toEqual({ calls: 3, notes: "before;a;c;" });
    expect(await digest(probe.loaded)).toBe(before);
  });

  test("clones draw their own random numbers, in a network namespace of their own", async () => {
    await using one = await probe.start();
    await using other = await probe.start();
    const [first, second] = [await ask(one, "draw"), await ask(other, "draw")];
    expect(first.kernel).not.toBe(second.kernel);
    expect(first.runtime).not.toBe(second.runtime);
    const namespaces = [process.pid, one.pid, other.pid].map((pid) => readlinkSync(`/proc/${pid}/ns/net`));
    expect(new Set(namespaces).size).toBe(3);
  });

  test("a snapshot of a clone leaves the clone's own snapshot as it was, and its threads run again", async () => {
    const before = await digest(probe.loaded);
    await using clone = await probe.start({ willCheckpoint: true });
    await ask(clone, "startThread");
    const layer = await probe.checkpoint(clone, "with a thread");
    expect([layer.hasFrozenTasks, await digest(probe.loaded)]).toEqual([true, before]);
    await using restored = await probe.restore(layer);
    expect(await ask(restored, "awaitTick")).toEqual({ hasTicked: true });
  });

  test("every clock counts the time spent as a snapshot, through layers", async () => {
    const gapMs = 4000;
    await using first = await probe.start({ willCheckpoint: true });
    const before = await ask(first, "clocks");
    const lower = await probe.checkpoint(first, "lower layer");
    await sleep(gapMs);
    await using second = await probe.restore(lower, { willCheckpoint: true });
    const upper = await probe.checkpoint(second, "upper layer");
    await sleep(gapMs);
    await using clone = await probe.restore(upper);
    const after = await ask(clone, "clocks");
    // A clock that missed either gap, or counted one twice, would differ from the wall clock by at least that much.
    for (const clock of ["monotonic", "boot"]) {
      const difference = after[clock] - before[clock] - (after.wall - before.wall);
      expect(Math.abs(difference), clock).toBeLessThan(gapMs);
    }
  });

  test("a clone's clock is the host's", async () => {
    const snapshotTaken = statSync(join(probe.loaded.folder, "state")).mtimeMs;
    const launched = Date.now();
    await using clone = await probe.start();
    const { now } = await ask(clone, "now");
    // A clock that went on from the snapshot would be behind by all the time since.
    expect(Math.abs(now - Date.now())).toBeLessThan(launched - snapshotTaken);
  });

  test("MMDS version 2 tells each clone who it is", async () => {
    await using one = await probe.start({ inbox: "first" });
    await using other = await probe.start({ inbox: "second" });
    const answers = await Promise.all([ask(one, "mmds"), ask(other, "mmds")]);
    expect(answers).toMatchObject([
      { identity: { inbox: "first" }, withoutToken: 401 },
      { identity: { inbox: "second" }, withoutToken: 401 },
    ]);
    expect(answers[0].identity.clone).not.toBe(answers[1].identity.clone);
  });

  test("the seal stops and counts what an allow rule would let through", async () => {
    const { port, paths } = await recorder();
    const url = (path) => ({ url: `http://host.fw.internal:${port}/${path}` });
    await using clone = await probe.start({ allow: [parseAllowRule(`host:${port}`)] });
    await clone.seal();
    expect(await ask(clone, "knock", url("sealed"))).toEqual({ isReached: false });
    expect(await clone.sealedAttempts()).toBeGreaterThan(0);
    await clone.unseal();
    expect(await ask(clone, "knock", url("open"))).toEqual({ isReached: true });
    expect(paths).toEqual(["/open"]);
  });

  test("a function that takes all the memory is told so", async () => {
    await using clone = await probe.start();
    await expect(ask(clone, "hoard")).rejects.toMatchObject({ code: "OUT_OF_MEMORY" });
  });

  test("a damaged snapshot is refused in the VMM's own words", async () => {
    const folder = await probe.host.folder("damaged");
    for (const name of readdirSync(probe.loaded.folder)) {
      if (name !== "state") await link(join(probe.loaded.folder, name), join(folder, name));
    }
    await writeFile(join(folder, "state"), "not a snapshot", { mode: 0o444 });
    await expect(probe.restore({ ...probe.loaded, folder })).rejects.toMatchObject({
      code: expect.stringMatching(/^VMM_(REFUSED|EXITED)$/),
      message: expect.stringMatching(/(It said|refused .*): \S/),
    });
  });
}
