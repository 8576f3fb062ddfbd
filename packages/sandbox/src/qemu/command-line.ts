import { GUEST_NETWORK, type GuestSize } from "@fireworks/core";
import { KVM_CLOCK_ARGUMENTS } from "../guest/kernel-arguments.ts";

export interface QemuPlan {
  size: GuestSize;
  /** The host's time-stamp counter rate, when emulating. */
  emulatedTscKhz: number | undefined;
  /** Whether emulated CPUs may run at the same time, and not in turn. */
  parallelCpus: boolean;
  /** Room for translated code, when emulating. */
  translationMb: number;
  /** With none, memory is anonymous. */
  memoryFile: { path: string; shared: boolean } | undefined;
  /** In the order of the guest's /dev/vda and on. */
  drives: { path: string; writable: boolean }[];
  /** With none, QEMU waits for saved state. */
  boot: { kernel: string; initrd: string; arguments: string[] } | undefined;
  qmpDescriptor: number;
  tapDescriptor: number;
}

/** With ERMS a guest copies and clears memory by the byte, which is quick only in hardware. */
const EMULATED_CPU = "max,la57=off,erms=off,fsrm=off";
/** The guest uses none of these. The timer would wake QEMU 36 times a second; one IO-APIC serves 8 devices. */
const EMULATED_BOARD = ",pit=off,pic=off,ioapic2=off";
const SANDBOX = "on,obsolete=deny,elevateprivileges=deny,spawn=deny,resourcecontrol=deny";

/** A flag, with its value if it takes one. */
type Option = [flag: string] | [flag: string, value: string];

export function qemuArguments(plan: QemuPlan): string[] {
  const { size, emulatedTscKhz, drives } = plan;
  const options: Option[] = [
    // Option ROMs must stay on: QEMU 10 hands over to the kernel through one, and boots nothing without it.
    ["-M", `microvm,rtc=on,memory-backend=ram${emulatedTscKhz ? EMULATED_BOARD : ""}`],
    ["-accel", emulatedTscKhz ? emulator(plan) : "kvm"],
    ["-cpu", emulatedTscKhz ? EMULATED_CPU : "host"],
    ["-smp", String(size.cpus)],
    ["-m", String(size.memoryMb)],
    ["-object", `${memoryBackend(plan)},id=ram,size=${size.memoryMb}M`],
    ["-nodefaults"],
    ["-no-user-config"],
    ["-display", "none"],
    ["-no-reboot"],
    // The guest stays paused until the driver says `cont`.
    ["-S"],
    ["-sandbox", SANDBOX],
    ["-serial", "stdio"],
    ["-chardev", `socket,id=qmp,fd=${plan.qmpDescriptor}`],
    ["-mon", "chardev=qmp,mode=control"],
    ...drives.flatMap(driveOptions),
    ["-netdev", `tap,id=net,fd=${plan.tapDescriptor}`],
    ["-device", `virtio-net-device,netdev=net,mac=${GUEST_NETWORK.mac},guest_announce=off`],
    // No switch has to learn where a restored guest has moved to.
    ["-global", "migration.announce-rounds=0"],
    ...startOptions(plan),
  ];
  return options.flat();
}

function emulator({ size, translationMb, parallelCpus }: QemuPlan): string {
  const thread = parallelCpus || size.cpus === 1 ? "multi" : "single";
  return `tcg,tb-size=${translationMb},thread=${thread}`;
}

function memoryBackend({ memoryFile }: QemuPlan): string {
  if (!memoryFile) return "memory-backend-ram";
  return `memory-backend-file,mem-path=${memoryFile.path},share=${memoryFile.shared ? "on" : "off"}`;
}

function driveOptions({ path, writable }: QemuPlan["drives"][number], index: number): Option[] {
  const access = writable ? "cache=unsafe" : "readonly=on";
  return [
    ["-drive", `id=drive${index},if=none,format=raw,file=${path},file.locking=off,${access}`],
    ["-device", `virtio-blk-device,drive=drive${index}`],
  ];
}

function startOptions({ boot, emulatedTscKhz }: QemuPlan): Option[] {
  if (!boot) return [["-incoming", "defer"]];
  return [
    ["-kernel", boot.kernel],
    ["-initrd", boot.initrd],
    ["-append", kernelCommandLine(boot.arguments, emulatedTscKhz)],
  ];
}

function kernelCommandLine(common: string[], emulatedTscKhz: number | undefined): string {
  const emulation = [
    // On a busy host the kernel cannot calibrate its clock against emulated timers, and hangs.
    `tsc_early_khz=${emulatedTscKhz} tsc=reliable no_timer_check`,
    // An emulated CPU does not speculate.
    "mitigations=off",
  ];
  return [...common, "reboot=t", ...(emulatedTscKhz ? emulation : KVM_CLOCK_ARGUMENTS)].join(" ");
}
