import { GUEST_NETWORK, type GuestSize } from "@fireworks/core";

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

export function qemuArguments(plan: QemuPlan): string[] {
  const { size, emulatedTscKhz, memoryFile, drives, boot } = plan;
  const processor = emulatedTscKhz
    ? [
        "-accel",
        `tcg,tb-size=${plan.translationMb},thread=${plan.parallelCpus || size.cpus === 1 ? "multi" : "single"}`,
        "-cpu",
        EMULATED_CPU,
      ]
    : ["-accel", "kvm", "-cpu", "host"];
  const backend = memoryFile
    ? `memory-backend-file,mem-path=${memoryFile.path},share=${memoryFile.shared ? "on" : "off"}`
    : "memory-backend-ram";
  return [
    // Option ROMs must stay on: QEMU 10 hands over to the kernel through one, and boots nothing without it.
    ...["-M", `microvm,rtc=on,memory-backend=ram${emulatedTscKhz ? EMULATED_BOARD : ""}`],
    ...processor,
    ...["-smp", String(size.cpus), "-m", String(size.memoryMb)],
    ...["-object", `${backend},id=ram,size=${size.memoryMb}M`],
    ...["-nodefaults", "-no-user-config", "-display", "none", "-no-reboot", "-S", "-sandbox", SANDBOX],
    ...["-serial", "stdio"],
    ...["-chardev", `socket,id=qmp,fd=${plan.qmpDescriptor}`, "-mon", "chardev=qmp,mode=control"],
    ...drives.flatMap(({ path, writable }, index) => [
      ...[
        "-drive",
        `id=drive${index},if=none,format=raw,file=${path},file.locking=off,${writable ? "cache=unsafe" : "readonly=on"}`,
      ],
      ...["-device", `virtio-blk-device,drive=drive${index}`],
    ]),
    ...["-netdev", `tap,id=net,fd=${plan.tapDescriptor}`],
    ...["-device", `virtio-net-device,netdev=net,mac=${GUEST_NETWORK.mac},guest_announce=off`],
    // No switch has to learn where a restored guest has moved to.
    ...["-global", "migration.announce-rounds=0"],
    ...(boot
      ? ["-kernel", boot.kernel, "-initrd", boot.initrd, "-append", commandLine(boot.arguments, emulatedTscKhz)]
      : ["-incoming", "defer"]),
  ];
}

function commandLine(common: string[], emulatedTscKhz: number | undefined): string {
  const emulation = [
    // On a busy host the kernel cannot calibrate its clock against emulated timers, and hangs.
    `tsc_early_khz=${emulatedTscKhz} tsc=reliable no_timer_check`,
    // An emulated CPU does not speculate.
    "mitigations=off",
  ];
  return [...common, "reboot=t", ...(emulatedTscKhz ? emulation : [])].join(" ");
}
