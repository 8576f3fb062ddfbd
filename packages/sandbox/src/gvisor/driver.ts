import { chmod, mkdir, symlink } from "node:fs/promises";
import { join } from "node:path";
import type { FwError, GuestSize, GVisorAssets } from "@fireworks/core";
import { birthOf, moveSparse, type ProcessIdentity, removeTree, run, signalIfAlive } from "@fireworks/native";
import { outOfMemory } from "../agent/agent.ts";
import { CODE_FOLDER, packCodeFolder } from "../code.ts";
import type { Driver, EmptyVm, Vm } from "../guest/driver.ts";
import { type Enclosure, VMM_CPU_SHARE } from "../guest/enclosure.ts";
import { INIT_SETTINGS } from "../guest/init-settings.ts";
import { BOOT_MS, INIT_LISTENING, type Launch } from "../guest/launch.ts";
import type { VmmProcess } from "../guest/vmm-process.ts";
import { type Paging, SNAPSHOT_FILES } from "../machine.ts";
import { type BundlePlan, writeBundle } from "./bundle.ts";
import { MemoryWatch } from "./memory-watch.ts";
import { gVisorVersion } from "./probe.ts";
import {
  BOOT,
  CHECKPOINT,
  findKernel,
  IMAGE_FOLDER,
  launcherCommand,
  openGate,
  RESTORE,
  RUNSC_FLAGS,
  STARTED,
} from "./runsc.ts";

const CHECKPOINT_MS = 600_000;

/** A snapshot's files, by the names that runsc gives them. */
const IMAGE_FILES = {
  "checkpoint.img": SNAPSHOT_FILES.state,
  "pages.img": SNAPSHOT_FILES.memory,
  "pages_meta.img": SNAPSHOT_FILES.memoryIndex,
};

/**
 * Runs each guest on gVisor's kernel, which is a process of the host's. A guest's memory is no fixed block as a
 * microVM's is, so the host holds the sandbox to its size, and must say when that is why it ended.
 */
export class GVisorDriver implements Driver {
  readonly version: string;
  readonly imageFiles: string[];
  readonly shape = [RUNSC_FLAGS, INIT_SETTINGS];
  /** The kernel, the gofer and the stubs. A sandbox is held to its size plus this, which is what admission counts. */
  readonly overheadMb = 64;
  readonly paging: Paging = { memory: "copied", faultsInHugePages: false, hasUserfault: false };
  readonly linkKind = "veth";
  readonly packCode = packCodeFolder;
  readonly #assets: GVisorAssets;

  private constructor(version: string, assets: GVisorAssets) {
    this.version = version;
    // Two builds of runsc can give one version, and neither promises to restore the other's checkpoints.
    this.imageFiles = [assets.runsc, assets.rootDrive, assets.agents];
    this.#assets = assets;
  }

  static async open(assets: GVisorAssets): Promise<GVisorDriver> {
    return new GVisorDriver(await gVisorVersion(assets.runsc), assets);
  }

  async create(enclosure: Enclosure, launch: Launch): Promise<Vm> {
    const vmm = await this.#makeSandbox(enclosure, launch, launch.from ? RESTORE : BOOT);
    return this.#fill(enclosure, vmm, launch);
  }

  async prepare(enclosure: Enclosure, size: GuestSize): Promise<EmptyVm> {
    const vmm = await this.#makeSandbox(enclosure, { size }, RESTORE);
    let isTaken = false;
    let kernel: ProcessIdentity | undefined;
    return {
      ended: vmm.ended,
      // Even with no guest, the kernel wakes a thousand times a second to tune itself.
      async rest() {
        const pid = await findKernel(vmm.pid);
        if (isTaken) return;
        kernel = { pid, birth: birthOf(pid) ?? "" };
        signalIfAlive(kernel, "SIGSTOP");
      },
      restore: (launch) => {
        isTaken = true;
        if (kernel) signalIfAlive(kernel, "SIGCONT");
        return this.#fill(enclosure, vmm, launch);
      },
    };
  }

  async #makeSandbox(enclosure: Enclosure, plan: BundlePlan, runscArguments: string[]): Promise<VmmProcess> {
    const { id, folder, cgroups } = enclosure;
    const { memoryMb, cpus } = plan.size;
    await writeBundle(folder, this.#assets, plan);
    const groups = (await cgroups?.create(id, { memoryMb: memoryMb + this.overheadMb })) ?? [];
    // With no control group to ration its CPU time, it is kept to its own cores and one for its kernel.
    const confinement = { memoryMb, cores: cgroups ? 0 : cpus + 1, groups };
    return enclosure.spawn("gVisor", launcherCommand(this.#assets, confinement, runscArguments, folder));
  }

  async #fill(enclosure: Enclosure, vmm: VmmProcess, { from, size, slot, code }: Launch): Promise<Vm> {
    const { id, folder, cgroups, undo } = enclosure;
    const limitMb = size.memoryMb + this.overheadMb;
    if (from) await linkImage(from, folder);
    openGate(vmm, join(code, CODE_FOLDER));
    const watch = cgroups ? undefined : undo.use(new MemoryWatch(vmm, limitMb));
    const ranOutOfMemory = (): boolean => cgroups?.hasKilledForMemory(id) ?? watch?.hasKilled ?? false;
    const explain = (reason: FwError): FwError => (ranOutOfMemory() ? outOfMemory() : reason);

    await vmm.whileAlive(vmm.printed(STARTED), BOOT_MS, "gVisor to start");
    // Until now only the platform's code has run, and a restore is quicker on all cores.
    await cgroups?.limit(id, { cpus: size.cpus + VMM_CPU_SHARE });
    await watch?.begin();

    return {
      pid: vmm.pid,
      ended: vmm.ended.then(explain),
      ranOutOfMemory,
      start: async (metadata) => {
        if (!from) await vmm.whileAlive(vmm.printed(INIT_LISTENING), BOOT_MS, "the guest to boot");
        undo.use(slot.serveMmds(metadata()));
      },
      kill: () => vmm.kill(),
      snapshot: async (into) => {
        // The group is charged for the pages of the files that the kernel writes.
        await cgroups?.limit(id, { memoryMb: 2 * limitMb + size.diskMb });
        await vmm.whileAlive(this.#checkpoint(vmm.pid, folder), CHECKPOINT_MS, "gVisor's checkpoint");
        await vmm[Symbol.asyncDispose]();
        await takeImage(folder, into);
      },
    };
  }

  /** runsc knows the sandbox by its pid in the launcher's namespace, so it must run in there too. */
  async #checkpoint(launcherPid: number, folder: string): Promise<void> {
    // The image folder holds links to the snapshot that was restored, which runsc would overwrite through them.
    await removeTree(join(folder, IMAGE_FOLDER));
    const namespace = `--pid=/proc/${launcherPid}/ns/pid_for_children`;
    const options = { cwd: folder, timeoutMs: CHECKPOINT_MS };
    await run("nsenter", [namespace, "--", this.#assets.runsc, ...CHECKPOINT], options);
  }
}

async function linkImage(snapshot: string, bundle: string): Promise<void> {
  await mkdir(join(bundle, IMAGE_FOLDER));
  const links = Object.entries(IMAGE_FILES);
  await Promise.all(links.map(([name, own]) => symlink(join(snapshot, own), join(bundle, IMAGE_FOLDER, name))));
}

async function takeImage(bundle: string, snapshot: string): Promise<void> {
  for (const [name, own] of Object.entries(IMAGE_FILES)) {
    await moveSparse(join(bundle, IMAGE_FOLDER, name), join(snapshot, own));
    await chmod(join(snapshot, own), 0o444);
  }
}
