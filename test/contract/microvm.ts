import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { MIB } from "@fireworks/core";
import { expect, test } from "vitest";
import { limitsOf, statusOf } from "./host-view.ts";
import { ask, SIZE } from "./probe-host.ts";

/** What a microVM does beyond the contract of all machines. */
export function microVmContract(probe) {
  test("memory files are sparse", () => {
    for (const { folder } of [probe.base, probe.loaded]) {
      const { size, blocks } = statSync(join(folder, "memory"));
      expect(size).toBe(SIZE.memoryMb * MIB);
      expect(blocks * 512).toBeLessThan(0.8 * size);
    }
  });

  test("clones share the memory file's clean pages, and the file stays root's", async () => {
    await using one = await probe.start();
    await using other = await probe.start();
    for (const clone of [one, other]) await ask(clone, "now");
    const { ino, uid } = statSync(join(probe.loaded.folder, "memory"));
    const mappings = readFileSync(`/proc/${one.pid}/smaps`, "utf8").split(/^(?=[0-9a-f]+-)/m);
    const ofTheFile = mappings.filter((text) => new RegExp(`^\\S+ rw-p \\S+ \\S+ ${ino} `).test(text)).join("");
    const sharedKb = [...ofTheFile.matchAll(/^Shared_\w+:\s+(\d+)/gm)].reduce((sum, [, kb]) => sum + Number(kb), 0);
    expect(sharedKb).toBeGreaterThan(4096);
    expect(uid).toBe(0);
  });

  test("each VMM has its own unprivileged user and limits", async () => {
    await using one = await probe.start();
    await using other = await probe.start();
    const users = [process.pid, one.pid, other.pid].map((pid) => statusOf(pid, "Uid"));
    expect(new Set(users).size).toBe(3);
    expect(Number(statusOf(one.pid, "CapEff"))).toBe(0);
    const memory = (SIZE.memoryMb + 2 * probe.host.sandbox.overheadMb) * MIB;
    expect(limitsOf(one.pid)).toEqual({ memory, cpuQuota: 150_000 });
  });
}
