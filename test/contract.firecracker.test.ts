import { readdirSync, statSync } from "node:fs";
import { expect, test } from "vitest";
import { vmmContract } from "./vmm-contract.ts";

const { clone, memoryFile } = vmmContract("firecracker");

test("the jailer's root holds only the VM's files, with the memory file linked read-only", async () => {
  await using guest = await clone();
  const root = `/proc/${guest.pid}/root`;
  const files = ["agents.img", "api.sock", "code.img", "dev", "firecracker", "firecracker.pid", "memory"];
  expect(readdirSync(root).sort()).toEqual([...files, "restored-state", "root.img", "run", "scratch.img"]);
  const { ino, uid, mode } = statSync(`${root}/memory`);
  expect({ ino, uid, mode: mode & 0o777 }).toEqual({ ino: statSync(memoryFile()).ino, uid: 0, mode: 0o444 });
});
