import { expect, test } from "vitest";
import { statusOf } from "./host-view.ts";
import { machineContract } from "./machine.ts";
import { microVmContract } from "./microvm.ts";
import { useProbeHost } from "./probe-host.ts";

const probe = useProbeHost("qemu");
machineContract(probe, { hasGuests: true });
microVmContract(probe);

test("QEMU runs under a seccomp filter, and can gain no privilege", async () => {
  await using clone = await probe.start();
  expect([statusOf(clone.pid, "Seccomp"), statusOf(clone.pid, "NoNewPrivs")]).toEqual(["2", "1"]);
});
