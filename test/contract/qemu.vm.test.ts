import { statSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { eventually } from "../support/platform.ts";
import { statusOf } from "./host-view.ts";
import { machineContract } from "./machine.ts";
import { microVmContract } from "./microvm.ts";
import { ask, useProbeHost } from "./probe-host.ts";

const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;

const probe = useProbeHost("qemu");
machineContract(probe, { hasGuests: true });
microVmContract(probe);

test("the initramfs is whole pages, so that QEMU loads none of it over the ACPI tables", () => {
  expect(statSync(probe.host.assets.sandbox.image.initrd).size % 4096).toBe(0);
});

test("QEMU runs under a seccomp filter, and can gain no privilege", async () => {
  await using clone = await probe.start();
  expect([statusOf(clone.pid, "Seccomp"), statusOf(clone.pid, "NoNewPrivs")]).toEqual(["2", "1"]);
});

// Only QEMU's driver reads the time itself, so only here can a test choose it.
test("a clone's clocks follow the host's over days, and never back", async () => {
  onTestFinished(() => void vi.useRealTimers());
  await using original = await probe.start({ willCheckpoint: true });
  await ask(original, "setAlarms", { afterMs: HOUR_MS });
  await ask(original, "setAlarms", { afterMs: 20 * DAY_MS });
  const before = await ask(original, "clocks");
  const snapshot = await probe.checkpoint(original, "with alarms");

  vi.setSystemTime(before.wall - DAY_MS);
  await using early = await probe.restore(snapshot);
  expect((await ask(early, "clocks")).monotonic).toBeGreaterThan(before.monotonic);
  expect(await ask(early, "alarms")).toEqual({ rings: 0, endedWaits: 0 });
  await early[Symbol.asyncDispose]();

  vi.setSystemTime(before.wall + 10 * DAY_MS);
  await using late = await probe.restore(snapshot);
  vi.useRealTimers();
  const after = await ask(late, "clocks");
  for (const clock of ["wall", "monotonic", "boot"]) {
    expect(Math.abs(after[clock] - before[clock] - 10 * DAY_MS), clock).toBeLessThan(HOUR_MS);
  }
  // The hourly timer rings once for all the hours that it missed, and what is not due yet goes on waiting.
  await eventually(async () => expect(await ask(late, "alarms")).toEqual({ rings: 1, endedWaits: 1 }));
});
