import { copyFile, mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { type FirecrackerAssets, MIB } from "@fireworks/core";
import { run, shortFolderPath } from "@fireworks/native";
import { CODE_DRIVE, packCodeDrive } from "../code.ts";
import type { Driver, DriverContext, Vm } from "../guest/driver.ts";
import { ENCLOSURES_FOLDER, type Enclosure } from "../guest/enclosure.ts";
import { KERNEL_ARGUMENTS } from "../guest/kernel-arguments.ts";
import { BOOT_MS, INIT_LISTENING, type Launch } from "../guest/launch.ts";
import type { VmmCommand } from "../guest/vmm-process.ts";
import { type Paging, SNAPSHOT_FILES } from "../machine.ts";
import { type ApiCall, FirecrackerApi } from "./api.ts";
import { configureBoot, fillMmds, JAILED, loadSnapshot, PAUSE, RESUME, START } from "./calls.ts";
import { hasClockStamp, noteClockStamp } from "./clock-stamp.ts";
import { DiffSnapshots } from "./diff-snapshots.ts";
import { startPager } from "./pager.ts";
import { SharedFiles } from "./shared-files.ts";

const CONTROL_MS = 60_000;
/** Firecracker answers only when the memory file is on disk. */
const SNAPSHOT_MS = 600_000;
const API_SOCKET = "api.sock";
const MEMORY_MODE = 0o444;

type FirecrackerOptions = FirecrackerAssets & Pick<DriverContext, "runFolder">;

/** Runs each VM under the jailer, which gives it a user and a root folder of its own. */
export class FirecrackerDriver implements Driver {
  readonly version: string;
  readonly imageFiles: string[];
  readonly shape = KERNEL_ARGUMENTS;
  readonly overheadMb = 24;
  readonly paging: Paging = { memory: "mapped", faultsInHugePages: false, hasUserfault: true };
  readonly linkKind = "tap";
  readonly packCode = packCodeDrive;
  readonly #options: FirecrackerOptions;
  readonly #shared: SharedFiles;
  readonly #diffs = new DiffSnapshots();

  private constructor(version: string, options: FirecrackerOptions, shared: SharedFiles) {
    this.version = version;
    this.imageFiles = Object.values(options.image);
    this.#options = options;
    this.#shared = shared;
  }

  static async open(assets: FirecrackerAssets, { runFolder }: DriverContext): Promise<FirecrackerDriver> {
    // The jailer names its folder after the binary. A copy also keeps an upgrade from changing it under live snapshots.
    const binary = join(runFolder, "bin", ENCLOSURES_FOLDER);
    await mkdir(join(binary, ".."), { recursive: true, mode: 0o700 });
    await rm(binary, { force: true });
    await copyFile(assets.binary, binary);
    const shared = new SharedFiles(join(runFolder, "shared"));
    await shared.keepOnly(Object.values(assets.image));
    const [version = ""] = (await run(binary, ["--version"])).split("\n");
    return new FirecrackerDriver(version, { ...assets, binary, runFolder }, shared);
  }

  async create(enclosure: Enclosure, launch: Launch): Promise<Vm> {
    const { undo, jail } = enclosure;
    await enclosure.addScratchDrive();
    await this.#fillJail(enclosure, launch);
    const pager = launch.userfault ? await startPager(this.#options.helpers.pager, enclosure, launch) : undefined;
    const { vmm, confined } = enclosure.spawnConfined("Firecracker", this.overheadMb, this.#command(enclosure));
    // Firecracker would not notice that the pager has ended, and the guest would hang at its next fault.
    pager?.ended.then(() => vmm.kill());
    const socketPath = join(shortFolderPath(undo, jail), API_SOCKET);
    const released = undo.adopt(new AbortController(), (controller) => controller.abort());
    const connected = FirecrackerApi.connect(socketPath, released.signal);
    const api = undo.use(await vmm.whileAlive(connected, CONTROL_MS, "Firecracker's API"));
    const send = (calls: ApiCall[], ms = CONTROL_MS): Promise<void> =>
      vmm.whileAlive(api.send(...calls), ms, "Firecracker");
    await vmm.whileAlive(confined, CONTROL_MS, "Firecracker's control group");
    await send(launch.from ? [loadSnapshot(launch, hasClockStamp(launch.from))] : configureBoot(launch));

    return {
      pid: vmm.pid,
      ended: pager ? Promise.race([pager.ended, vmm.ended]) : vmm.ended,
      async start(metadata) {
        if (launch.from) return send([fillMmds(metadata()), RESUME]);
        await send([START]);
        await vmm.whileAlive(vmm.printed(INIT_LISTENING), BOOT_MS, "the guest to boot");
        await send([fillMmds(metadata())]);
      },
      kill: () => vmm.kill(),
      snapshot: async (folder) => {
        await send([PAUSE]);
        await this.#diffs.write({
          jail,
          isRestored: launch.from !== undefined,
          send: (call) => send([call], SNAPSHOT_MS),
          end: () => vmm[Symbol.asyncDispose](),
        });
        await enclosure.collectSnapshot(folder, MEMORY_MODE);
        await noteClockStamp(folder);
      },
    };
  }

  /** Firecracker can open nothing outside its jail, so each file that it needs is linked or copied into it. */
  async #fillJail(enclosure: Enclosure, launch: Launch): Promise<void> {
    const { image } = this.#options;
    const { from, size, willSnapshot } = launch;
    const { memory, state } = SNAPSHOT_FILES;
    const share = (name: string, source: string): Promise<void> =>
      this.#shared.link(source, join(enclosure.jail, name));
    await share(JAILED.rootDrive, launch.rootDrive ?? image.rootDrive);
    await share(JAILED.agentsDrive, image.agentsDrive);
    await share(JAILED.codeDrive, join(launch.code, CODE_DRIVE));
    if (from) {
      await share(JAILED.restoredState, join(from, state));
      // With userfaultfd it is the pager that reads the memory file.
      if (!willSnapshot && !launch.userfault) await share(memory, join(from, memory));
    } else {
      await share(JAILED.kernel, image.kernel);
      await share(JAILED.initrd, image.initrd);
    }
    if (willSnapshot) await enclosure.addOwnFile(memory, from && join(from, memory), size.memoryMb * MIB);
  }

  /** Each program becomes the next in place, so it keeps the pid, the control group and the slot's namespace. */
  #command({ id, userId, jail }: Enclosure): VmmCommand {
    const { binary, jailer, helpers, runFolder } = this.#options;
    const confinement = ["--id", id, "--uid", String(userId), "--gid", String(userId), "--chroot-base-dir", runFolder];
    const firecracker = ["--api-sock", API_SOCKET, "--level", "Warning"];
    const args = [jailer, ...confinement, "--exec-file", binary, "--", ...firecracker];
    return { program: helpers.tether, args, isTethered: true, cwd: jail };
  }
}
