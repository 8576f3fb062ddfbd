import { accessSync, constants, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { mkdir, rmdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { MIB } from "@fireworks/core";

const CGROUP_ROOT = "/sys/fs/cgroup";
const PLATFORMS_GROUP = "platform";
const PERIOD_US = 100_000;
const REMOVE_ATTEMPTS = 100;

/** A limit that is left out keeps its value. */
export interface CgroupLimits {
  memoryMb?: number;
  cpus?: number;
}

/** Settings by the name of their file. */
type Files = Record<string, string | number>;

interface Hierarchy {
  mount: string;
  /** As /proc/self/cgroup names it. */
  controller: string;
  forMemory?(bytes: number): Files;
  forCpu?(quotaUs: number): Files;
  /** The file that counts the processes that were killed for memory, as `oom_kill`. */
  events?: string;
}

/** A host that has no swap has no such file. */
const NO_SWAP = "memory.swap.max";

// A group gets no swap: a function past its memory would thrash the host's disk, where it should fail.
const VERSION_2: Hierarchy[] = [
  {
    mount: CGROUP_ROOT,
    controller: "",
    forMemory: (bytes) => ({ "memory.max": bytes, [NO_SWAP]: 0 }),
    forCpu: (quotaUs) => ({ "cpu.max": `${quotaUs} ${PERIOD_US}` }),
    events: "memory.events",
  },
];

const VERSION_1: Hierarchy[] = [
  {
    mount: join(CGROUP_ROOT, "memory"),
    controller: "memory",
    forMemory: (bytes) => ({ "memory.limit_in_bytes": bytes, "memory.swappiness": 0 }),
    events: "memory.oom_control",
  },
  { mount: join(CGROUP_ROOT, "cpu"), controller: "cpu", forCpu: (quotaUs) => ({ "cpu.cfs_quota_us": quotaUs }) },
];

/** Which version has both the memory and the cpu controller. */
export function cgroupVersion(): 1 | 2 | undefined {
  const listing = join(CGROUP_ROOT, "cgroup.controllers");
  const controllers = existsSync(listing) ? readFileSync(listing, "utf8").trim().split(" ") : [];
  if (controllers.includes("memory") && controllers.includes("cpu")) return 2;
  return VERSION_1.every(({ mount }) => existsSync(join(mount, "cgroup.procs"))) ? 1 : undefined;
}

export function isCgroupWritable(): boolean {
  try {
    for (const { mount } of cgroupVersion() === 2 ? VERSION_2 : VERSION_1) accessSync(mount, constants.W_OK);
    return true;
  } catch {
    // `accessSync` says no by throwing.
    return false;
  }
}

/** The folder of the group that this process is in. */
function ownGroup({ mount, controller }: Hierarchy): string {
  for (const line of readFileSync("/proc/self/cgroup", "utf8").split("\n")) {
    const [, controllers, path] = /^\d+:([^:]*):(.*)$/.exec(line) ?? [];
    if (path && controllers?.split(",").includes(controller)) return join(mount, path);
  }
  throw new Error("this process is in no control group");
}

/** In version 2, a group that hands its controllers on may hold no process itself. */
function vacate(group: string): void {
  const leaf = join(group, PLATFORMS_GROUP);
  mkdirSync(leaf, { recursive: true });
  for (const pid of readFileSync(join(group, "cgroup.procs"), "utf8").split("\n").filter(Boolean)) {
    writeFileSync(join(leaf, "cgroup.procs"), pid);
  }
}

/** One installation's control groups: a parent, and in it one for each VM. */
export class Cgroups implements AsyncDisposable {
  readonly #hierarchies: (Hierarchy & { parent: string })[];

  /**
   * The parent goes at the root or, if `isDelegated`, in this process's own group. A service manager then stops the VMs
   * with the platform, and its limits cover them. Throws if the host has no groups to give.
   */
  constructor(installationId: string, isDelegated: boolean) {
    const version = cgroupVersion();
    if (!version) throw new Error("the memory and cpu controllers are not mounted");
    this.#hierarchies = (version === 2 ? VERSION_2 : VERSION_1).map((hierarchy) => {
      const above = isDelegated ? ownGroup(hierarchy) : hierarchy.mount;
      const parent = join(above, `fireworks-${installationId}`);
      mkdirSync(parent, { recursive: true });
      if (version === 2) {
        if (isDelegated) vacate(above);
        for (const group of [above, parent]) writeFileSync(join(group, "cgroup.subtree_control"), "+memory +cpu");
      }
      return { ...hierarchy, parent };
    });
  }

  /** Returns the group's folders, one in each hierarchy. */
  async create(name: string, limits: CgroupLimits): Promise<string[]> {
    const groups = this.#hierarchies.map(({ parent }) => join(parent, name));
    await Promise.all(groups.map((group) => mkdir(group)));
    await this.limit(name, limits);
    return groups;
  }

  async limit(name: string, { memoryMb, cpus }: CgroupLimits): Promise<void> {
    for (const { parent, forMemory, forCpu } of this.#hierarchies) {
      const files: Files = {};
      if (memoryMb) Object.assign(files, forMemory?.(memoryMb * MIB));
      if (cpus) Object.assign(files, forCpu?.(Math.round(cpus * PERIOD_US)));
      for (const [file, value] of Object.entries(files)) {
        const path = join(parent, name, file);
        if (file !== NO_SWAP || existsSync(path)) await writeFile(path, String(value));
      }
    }
  }

  /** Makes the group, and moves a process that has no children yet into it. */
  async confine(name: string, pid: number, limits: CgroupLimits): Promise<void> {
    const groups = await this.create(name, limits);
    await Promise.all(groups.map((group) => writeFile(join(group, "cgroup.procs"), String(pid))));
  }

  hasKilledForMemory(name: string): boolean {
    return this.#hierarchies.some(({ parent, events }) => {
      if (!events) return false;
      const path = join(parent, name, events);
      return existsSync(path) && /^oom_kill [1-9]/m.test(readFileSync(path, "utf8"));
    });
  }

  async remove(name: string): Promise<void> {
    for (const { parent } of this.#hierarchies) await removeGroup(join(parent, name));
  }

  async removeAll(): Promise<void> {
    for (const { parent } of this.#hierarchies) {
      for (const entry of readdirSync(parent, { withFileTypes: true })) {
        if (entry.isDirectory()) await removeGroup(join(parent, entry.name));
      }
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.removeAll();
    for (const { parent } of this.#hierarchies) await removeGroup(parent);
  }
}

/** A group stays busy for a moment after its last process has died. */
async function removeGroup(group: string): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await rmdir(group);
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === "ENOENT") return;
      if (code !== "EBUSY" || attempt === REMOVE_ATTEMPTS) throw error;
      await sleep(50);
    }
  }
}
