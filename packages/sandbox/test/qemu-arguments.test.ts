import { expect, test } from "vitest";
import { qemuArguments } from "../src/qemu/command-line.ts";

/** What `qemu-system-x86_64 -M microvm,help` lists in 7.2, less the properties that name a file or a structure. */
const SINCE_7_2 = [
  "acpi",
  "auto-kernel-cmdline",
  "dump-guest-core",
  "graphics",
  "ioapic2",
  "isa-serial",
  "mem-merge",
  "memory-backend",
  "pcie",
  "pic",
  "pit",
  "rtc",
  "smm",
  "suppress-vmdesc",
  "usb",
];

/**
 * The properties that a guest can boot with, by QEMU's major version. 7 and 10 are read off the programs. A property
 * that both list is in the versions between too. 10 still lists `x-option-roms`, but boots no kernel with it off.
 */
const USABLE = {
  7: [...SINCE_7_2, "x-option-roms"],
  8: SINCE_7_2,
  9: SINCE_7_2,
  10: [...SINCE_7_2, "aux-ram-share"],
};

const PLAN = {
  size: { memoryMb: 256, cpus: 1, diskMb: 0 },
  translationMb: 64,
  drives: [],
  qmpDescriptor: 3,
  tapDescriptor: 4,
};

test.for(Object.entries(USABLE))("the machine has only properties that QEMU %s takes", ([, usable]) => {
  for (const emulatedTscKhz of [undefined, 2_500_000]) {
    const args = qemuArguments({ ...PLAN, emulatedTscKhz });
    const [type, ...settings] = args[args.indexOf("-M") + 1].split(",");
    const properties = settings.map((setting) => setting.split("=")[0]);
    expect(type).toBe("microvm");
    expect(properties).toContain("memory-backend");
    expect(properties.filter((name) => !usable.includes(name))).toEqual([]);
  }
});
