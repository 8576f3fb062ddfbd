import { expect, test } from "vitest";
import { vmmContract } from "./vmm-contract.ts";

const { clone, statusOf } = vmmContract("qemu");

test("QEMU runs under a seccomp filter, and can gain no privilege", async () => {
  await using guest = await clone();
  expect([statusOf(guest.pid, "Seccomp"), statusOf(guest.pid, "NoNewPrivs")]).toEqual(["2", "1"]);
});
