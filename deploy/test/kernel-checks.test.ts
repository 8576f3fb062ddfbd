import { expect, test } from "vitest";
import { checkRestores, checkSwap } from "../host/doctor/kernel-checks.ts";

const HEADING = "Filename Type Size Used Priority";
const HOST = {
  release: "6.12.3-amd64",
  usesKvm: true,
  cgroups: 2,
  mounts: "cgroup2 /sys/fs/cgroup cgroup2 rw,nosuid 0 0",
  swaps: HEADING,
  nxHugePages: "N",
};
const OLD = { release: "6.1.0-28-amd64" };

test.for([
  [{}, "ok"],
  [{ cgroups: 1 }, "warn"],
  [{ cgroups: 1, usesKvm: false }, "ok"],
  [OLD, "warn"],
  [{ ...OLD, mounts: "cgroup2 /sys/fs/cgroup cgroup2 rw,favordynmods 0 0" }, "ok"],
  [{ ...OLD, nxHugePages: "never" }, "ok"],
])("restores on a host with %j are %s", ([facts, status]) => {
  expect(checkRestores({ ...HOST, ...facts }).status).toBe(status);
});

test.for([
  ["/swapfile", 1, "warn"],
  ["/dev/sda2", undefined, "warn"],
  ["/swapfile", 2, "ok"],
  ["/dev/zram0", 1, "ok"],
])("swap on %s, with control groups of version %s, is %s", ([device, cgroups, status]) => {
  expect(checkSwap({ ...HOST, cgroups, swaps: `${HEADING}\n${device} file 1024 0 -2` }).status).toBe(status);
});
