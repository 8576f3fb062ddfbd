import { readdirSync, statSync } from "node:fs";
import { expect, test } from "vitest";
import { machineContract } from "./machine.ts";
import { microVmContract } from "./microvm.ts";
import { useProbeHost } from "./probe-host.ts";

const probe = useProbeHost("firecracker");
machineContract(probe, { hasGuests: true });
microVmContract(probe);

test("the jailer's root holds only the VM's files, with the memory file linked read-only", async () => {
  await using guest = await probe.start();
  const root = `/proc/${guest.pid}/root`;
  const files = ["agents.img", "api.sock", "code.img", "dev", "firecracker", "firecracker.pid", "memory"];
  expect(readdirSync(root).sort()).toEqual([...files, "restored-state", "root.img", "run", "scratch.img"]);
  const { ino, uid, mode } = statSync(`${root}/memory`);
  expect({ ino, uid, mode: mode & 0o777 }).toEqual({
    ino: statSync(`${probe.loaded.folder}/memory`).ino,
    uid: 0,
    mode: 0o444,
  });
});
