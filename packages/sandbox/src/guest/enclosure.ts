import { randomBytes } from "node:crypto";
import { chownSync, mkdirSync } from "node:fs";
import { chmod, chown, lstat, mkdir, readdir } from "node:fs/promises";
import { join } from "node:path";
import { FwError, MIB } from "@fireworks/core";
import {
  copySparse,
  extendSparse,
  GROUP_ID,
  isRootless,
  moveSparse,
  readyForMapping,
  removeTree,
  run,
  USER_ID,
} from "@fireworks/native";
import { SNAPSHOT_FILES } from "../machine.ts";
import type { Cgroups } from "./cgroups.ts";
import type { Launch } from "./launch.ts";
import { killRecorded, type VmmCommand, VmmProcess } from "./vmm-process.ts";

/** What the VMM's own threads may use beside the guest's CPUs. */
export const VMM_CPU_SHARE = 0.5;

/** Firecracker's jailer keeps its jails in a folder named after the binary. */
export const ENCLOSURES_FOLDER = "firecracker";

/** Nothing on the drive outlives the VM, so it needs no journal. Naming the features suits it to the guest's kernel. */
const SCRATCH_FORMAT = [
  ["-q"],
  ["-m", "0"],
  ["-i", "8192"],
  ["-O", "none,extent,sparse_super,filetype,dir_index,large_file,uninit_bg,ext_attr"],
  ["-b", "4096"],
].flat();

export interface ConfinedVmm {
  vmm: VmmProcess;
  /** Settles once the control group's limits hold. The guest must not run before that. */
  confined: Promise<void>;
}

export interface EnclosureContext {
  /** Holds a folder for each VM. */
  folder: string;
  cgroups: Cgroups | undefined;
}

/** What surrounds one VM whichever VMM runs it: a user, a folder, a control group, and the undo stack. */
export class Enclosure implements AsyncDisposable {
  readonly id = randomBytes(6).toString("hex");
  readonly userId: number;
  readonly undo = new AsyncDisposableStack();
  readonly folder: string;
  /** The only folder that the VMM can write. Its place is the one that Firecracker's jailer uses. */
  readonly jail: string;
  /** The group, once it is made, is named by `id`. */
  readonly cgroups: Cgroups | undefined;
  readonly #launch: Omit<Launch, "code">;
  readonly #groupId: number;

  constructor({ folder, cgroups }: EnclosureContext, launch: Omit<Launch, "code">) {
    this.cgroups = cgroups;
    this.#launch = launch;
    this.userId = launch.slot.userId;
    this.#groupId = isRootless ? GROUP_ID : this.userId;
    this.folder = join(folder, this.id);
    this.jail = join(this.folder, "root");
    this.undo.defer(() => removeTree(this.folder));
    mkdirSync(this.jail, { recursive: true, mode: 0o700 });
    chownSync(this.jail, this.userId, this.#groupId);
    this.undo.defer(() => cgroups?.remove(this.id));
  }

  /** Gives the VM a file of its own: a copy of `source`, or else `bytes` of zeros. */
  async addOwnFile(name: string, source: string | undefined, bytes: number): Promise<void> {
    const path = join(this.jail, name);
    await (source ? copySparse(source, path) : extendSparse(path, bytes));
    await chown(path, this.userId, this.#groupId);
    await chmod(path, 0o600);
  }

  async addScratchDrive(): Promise<void> {
    const { from, size } = this.#launch;
    if (size.diskMb === 0) return;
    await this.addOwnFile(SNAPSHOT_FILES.scratch, from && join(from, SNAPSHOT_FILES.scratch), size.diskMb * MIB);
    if (!from) await run("mkfs.ext4", [...SCRATCH_FORMAT, join(this.jail, SNAPSHOT_FILES.scratch)]);
  }

  /** A command that becomes `program` as the VM's user, and dies with the platform. */
  unprivileged(program: string, args: string[], groupId?: number): Pick<VmmCommand, "program" | "args" | "cwd"> {
    const groups = groupId === undefined ? "--clear-groups" : `--groups=${groupId}`;
    // Without root there is no other user to become, and only the user namespace's capabilities to give up.
    const identity = isRootless
      ? ["--inh-caps=-all", "--ambient-caps=-all"]
      : [`--reuid=${this.userId}`, `--regid=${this.userId}`, groups];
    return {
      program: "setpriv",
      args: [...identity, "--no-new-privs", "--pdeathsig=KILL", program, ...args],
      cwd: this.jail,
    };
  }

  spawn(name: string, command: VmmCommand): VmmProcess {
    const { namespace } = this.#launch.slot.link;
    return this.undo.use(new VmmProcess(name, namespace, join(this.folder, "vmm.pid"), command));
  }

  /** For a VMM that is one process, which is moved into its control group once it has started. */
  spawnConfined(name: string, overheadMb: number, command: VmmCommand): ConfinedVmm {
    const { size, willSnapshot } = this.#launch;
    let confined: Promise<void> = Promise.resolve();
    // The group cannot be removed while it is still being made. The driver reports a failure to make it.
    this.undo.defer(() => confined.catch(() => {}));
    const vmm = this.spawn(name, command);
    // Writing a snapshot charges the group for the file's pages too.
    const limits = {
      memoryMb: size.memoryMb * (willSnapshot ? 2 : 1) + 2 * overheadMb,
      cpus: size.cpus + VMM_CPU_SHARE,
    };
    if (this.cgroups && vmm.pid) confined = this.cgroups.confine(this.id, vmm.pid, limits);
    // The driver waits for it only later, and gets the failure then. Until then it must not count as unhandled.
    confined.catch(() => {});
    return { vmm, confined };
  }

  /** Takes a microVM's snapshot from a VMM that has ended, and makes its files the platform's. */
  async collectSnapshot(folder: string, memoryMode: number): Promise<void> {
    const { memory, state, scratch } = SNAPSHOT_FILES;
    const names = this.#launch.size.diskMb > 0 ? [memory, state, scratch] : [memory, state];
    for (const name of names) {
      await takeRegularFile(join(this.jail, name), join(folder, name));
      await chmod(join(folder, name), name === memory ? memoryMode : 0o444);
    }
    await readyForMapping(join(folder, memory));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.undo.disposeAsync();
  }
}

/** The VMM could write its folder, so a link that it left there must not be followed. */
async function takeRegularFile(source: string, target: string): Promise<void> {
  if (!(await lstat(source)).isFile()) throw new FwError("VMM_BAD_REPLY", `The VMM left no regular file at ${source}.`);
  await moveSparse(source, target);
  await chown(target, USER_ID, GROUP_ID);
}

/** Ends the VMs of a platform that crashed, and removes their folders and groups. */
export async function sweepEnclosures({ folder, cgroups }: EnclosureContext): Promise<void> {
  await mkdir(folder, { recursive: true, mode: 0o700 });
  for (const name of await readdir(folder)) {
    killRecorded(join(folder, name));
    await removeTree(join(folder, name));
  }
  await cgroups?.removeAll();
}
