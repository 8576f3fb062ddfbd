import { once } from "node:events";
import { chmodSync, closeSync, createWriteStream, openSync, statSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import type { Duplex } from "node:stream";
import { pipeline } from "node:stream/promises";
import { MIB, type MicroVmImage, type QemuAssets } from "@fireworks/core";
import { type Addon, run, shortFolderPath, withoutHugePages } from "@fireworks/native";
import { CODE_DRIVE, packCodeDrive } from "../code.ts";
import type { Driver, DriverContext, Vm } from "../guest/driver.ts";
import type { ConfinedVmm, Enclosure } from "../guest/enclosure.ts";
import { KERNEL_ARGUMENTS, kernelArguments } from "../guest/kernel-arguments.ts";
import { BOOT_MS, INIT_LISTENING, type Launch } from "../guest/launch.ts";
import type { VmmCommand } from "../guest/vmm-process.ts";
import { type Paging, SNAPSHOT_FILES } from "../machine.ts";
import { type QemuPlan, qemuArguments } from "./command-line.ts";
import { Qmp } from "./qmp.ts";
import { readSavedGuest, recordClock, type SavedGuest, stateAt } from "./saved-clocks.ts";

const QEMU = "qemu-system-x86_64";
/** Before this, one emulated CPU could go on running code that another had just rewritten. */
const FIRST_SAFE_IN_PARALLEL = "8.1";
/**
 * The emulator's buffer of translated code. When it is full, it is emptied and all is translated again. A machine
 * that takes a snapshot may run LLVM, which does not fit in a clone's buffer.
 */
const TRANSLATION_MB = { clone: 64, build: 512 };
/** What one of QEMU's threads frees, another can then use. It is for clones: it slows a boot by about 7%. */
const ONE_HEAP = { MALLOC_ARENA_MAX: "1", G_SLICE: "always-malloc" };
const CONTROL_MS = 60_000;
const FIRST_DESCRIPTOR = 3;
const STATE_SOCKET = "state.sock";
/** QEMU before 8.2 opens even a privately mapped file for writing. Its folder keeps everyone else from the file. */
const MEMORY_MODE = 0o666;
/** `x-ignore-shared` leaves memory out of the state, since it is in its own file. `events` reports a migration's end. */
const CAPABILITIES = ["x-ignore-shared", "events"].map((capability) => ({ capability, state: true }));

export class QemuDriver implements Driver {
  readonly version: string;
  readonly imageFiles: string[];
  readonly shape = KERNEL_ARGUMENTS;
  readonly overheadMb: number;
  readonly paging: Paging = { memory: "mapped", faultsInHugePages: true, hasUserfault: false };
  readonly linkKind = "tap";
  readonly packCode = packCodeDrive;
  readonly #image: MicroVmImage;
  readonly #addon: Addon;
  readonly #emulatedTscKhz: number | undefined;

  private constructor(version: string, image: MicroVmImage, addon: Addon, emulated: boolean) {
    this.version = version;
    this.imageFiles = Object.values(image);
    this.#image = image;
    this.#addon = addon;
    this.#emulatedTscKhz = emulated ? addon.measureTscKhz() : undefined;
    this.overheadMb = emulated ? 128 : 48;
  }

  static async open({ image, accel }: QemuAssets, { addon }: DriverContext): Promise<QemuDriver> {
    const [version = ""] = (await run(QEMU, ["--version"])).split("\n");
    return new QemuDriver(version, image, addon, accel === "emulated");
  }

  async create(enclosure: Enclosure, launch: Launch): Promise<Vm> {
    const { from, size, slot, willSnapshot } = launch;
    await enclosure.addScratchDrive();
    if (willSnapshot) {
      await enclosure.addOwnFile(SNAPSHOT_FILES.memory, from && join(from, SNAPSHOT_FILES.memory), size.memoryMb * MIB);
    }
    const saved = from ? readSavedGuest(from) : undefined;
    const emulatedTscKhz = saved ? saved.clock.emulatedTscKhz : this.#emulatedTscKhz;
    using descriptors = new Descriptors();
    const qmpDescriptor = descriptors.pass("pipe");
    const stateDescriptor = saved ? descriptors.pass("pipe") : undefined;
    const command = this.#command(enclosure, launch, descriptors, qmpDescriptor);
    const { vmm, confined } = this.#spawn(enclosure, launch, command);
    // QEMU has its own copies.
    descriptors[Symbol.dispose]();

    const control = <T>(work: Promise<T>): Promise<T> => vmm.whileAlive(work, CONTROL_MS, "QEMU");
    const qmp = new Qmp(vmm.child.stdio[qmpDescriptor] as Duplex);
    const answered = qmp.execute("qmp_capabilities");
    const steps = [confined, answered, qmp.execute("migrate-set-capabilities", { capabilities: CAPABILITIES })];
    if (saved && stateDescriptor) {
      const socket = vmm.child.stdio[stateDescriptor] as Duplex;
      steps.push(qmp.migrate("migrate-incoming", `fd:${stateDescriptor}`), feedState(saved, socket, answered));
    }
    await control(Promise.all(steps));

    return {
      pid: vmm.pid,
      ended: vmm.ended,
      async start(metadata) {
        await control(qmp.execute("cont"));
        if (!from) await vmm.whileAlive(vmm.printed(INIT_LISTENING), BOOT_MS, "the guest to boot");
        enclosure.undo.use(slot.serveMmds(metadata()));
      },
      kill: () => vmm.kill(),
      async snapshot(folder) {
        await control(qmp.execute("stop"));
        const stoppedAtMs = Date.now();
        await control(saveState(qmp, enclosure));
        await vmm[Symbol.asyncDispose]();
        await enclosure.collectSnapshot(folder, MEMORY_MODE);
        await recordClock(folder, { stoppedAtMs, emulatedTscKhz });
      },
    };
  }

  #spawn(enclosure: Enclosure, { from, willSnapshot }: Launch, command: VmmCommand): ConfinedVmm {
    const overheadMb = this.overheadMb + (willSnapshot && this.#emulatedTscKhz ? TRANSLATION_MB.build : 0);
    const isClone = from && !willSnapshot;
    if (!isClone) return enclosure.spawnConfined("QEMU", overheadMb, command);
    // Huge pages would round each of QEMU's own buffers up to 2 MB. A clone's guest memory can use none anyway.
    return withoutHugePages(this.#addon, () =>
      enclosure.spawnConfined("QEMU", overheadMb, { ...command, env: ONE_HEAP }),
    );
  }

  #command(enclosure: Enclosure, launch: Launch, descriptors: Descriptors, qmpDescriptor: number): VmmCommand {
    const { from, size, slot, willSnapshot } = launch;
    const image = this.#image;
    const inherit = (path: string): string => `/proc/self/fd/${descriptors.open(path)}`;
    const restoredMemory = (): QemuPlan["memoryFile"] =>
      from ? { path: inherit(join(from, SNAPSHOT_FILES.memory)), shared: false } : undefined;
    const readOnlyDrives = [launch.rootDrive ?? image.rootDrive, image.agentsDrive, join(launch.code, CODE_DRIVE)];
    const args = qemuArguments({
      size,
      emulatedTscKhz: this.#emulatedTscKhz,
      parallelCpus: isSafeInParallel(this.version),
      translationMb: TRANSLATION_MB[willSnapshot ? "build" : "clone"],
      memoryFile: willSnapshot ? { path: SNAPSHOT_FILES.memory, shared: true } : restoredMemory(),
      drives: [
        ...readOnlyDrives.map((path) => ({ path: inherit(path), writable: false })),
        ...(size.diskMb > 0 ? [{ path: SNAPSHOT_FILES.scratch, writable: true }] : []),
      ],
      boot: from
        ? undefined
        : { kernel: inherit(image.kernel), initrd: inherit(image.initrd), arguments: kernelArguments(launch) },
      qmpDescriptor,
      tapDescriptor: descriptors.pass(slot.link.namespace.openTap(slot.link.name)),
    });
    const groupId = this.#emulatedTscKhz ? undefined : statSync("/dev/kvm").gid;
    return { ...enclosure.unprivileged(QEMU, args, groupId), descriptors: descriptors.list };
  }
}

/** `versionLine` is the first line that `--version` prints. */
function isSafeInParallel(versionLine: string): boolean {
  const version = /\d+\.\d+/.exec(versionLine)?.[0] ?? "";
  return version.localeCompare(FIRST_SAFE_IN_PARALLEL, "en", { numeric: true }) >= 0;
}

/** QEMU's user can reach none of the platform's folders, so it gets its files already open. */
class Descriptors implements Disposable {
  readonly list: (number | "pipe")[] = [];
  readonly #close = new DisposableStack();

  /** Returns the number that QEMU will know it by. */
  pass(descriptor: number | "pipe"): number {
    if (descriptor !== "pipe") this.#close.adopt(descriptor, closeSync);
    const number = FIRST_DESCRIPTOR + this.list.length;
    this.list.push(descriptor);
    return number;
  }

  open(path: string): number {
    return this.pass(openSync(path, "r"));
  }

  [Symbol.dispose](): void {
    this.#close.dispose();
  }
}

/** The guest's clocks miss the time from here until it runs, so this waits for QEMU to have started and `answered`. */
async function feedState(saved: SavedGuest, socket: Duplex, answered: Promise<void>): Promise<void> {
  // The socket breaks only if QEMU ends, and the driver reports that end with QEMU's own words.
  socket.on("error", () => {});
  await answered;
  socket.end(stateAt(saved, Date.now()));
}

/** A sandboxed QEMU may start no program, and older ones cannot migrate to a file, so the state comes over a socket. */
async function saveState(qmp: Qmp, { jail, undo }: Enclosure): Promise<void> {
  const address = join(shortFolderPath(undo, jail), STATE_SOCKET);
  const server = undo.adopt(createServer(), (listener) => void listener.close());
  await once(server.listen(address), "listening");
  chmodSync(address, 0o666);
  const saved = once(server, "connection").then(([socket]) =>
    pipeline(socket, createWriteStream(join(jail, SNAPSHOT_FILES.state), { flags: "wx" })),
  );
  await Promise.all([qmp.migrate("migrate", `unix:${STATE_SOCKET}`), saved]);
}
