import { accessSync, constants, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { mkdir, rmdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { MIB } from "@fireworks/core";

const CGROUP_ROOT = "/sys/fs/cgroup";
const PERIOD_US = 100_000;
const REMOVE_ATTEMPTS = 100;

export interface CgroupLimits {
  memoryMb: number;
  cpus: number;
}

interface Hierarchy {
  mount: string;
  files(limits: CgroupLimits): Record<string, string | number>;
}

const quotaUs = ({ cpus }: CgroupLimits): number => Math.round(cpus * PERIOD_US);

const VERSION_2: Hierarchy[] = [
  {
    mount: CGROUP_ROOT,
    files: (limits) => ({ "memory.max": limits.memoryMb * MIB, "cpu.max": `${quotaUs(limits)} ${PERIOD_US}` }),
  },
];

const VERSION_1: Hierarchy[] = [
  { mount: join(CGROUP_ROOT, "memory"), files: (limits) => ({ "memory.limit_in_bytes": limits.memoryMb * MIB }) },
  { mount: join(CGROUP_ROOT, "cpu"), files: (limits) => ({ "cpu.cfs_quota_us": quotaUs(limits) }) },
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
    return false;
  }
}

/** One installation's control groups: a parent, and in it one for each VM. */
export class Cgroups implements AsyncDisposable {
  readonly #hierarchies: Hierarchy[];
  readonly #parent: string;

  /** Throws if the host has none to give. */
  constructor(installationId: string) {
    const version = cgroupVersion();
    if (!version) throw new Error("the memory and cpu controllers are not mounted");
    this.#hierarchies = version === 2 ? VERSION_2 : VERSION_1;
    this.#parent = `fireworks-${installationId}`;
    if (version === 2) writeFileSync(join(CGROUP_ROOT, "cgroup.subtree_control"), "+memory +cpu");
    for (const { mount } of this.#hierarchies) mkdirSync(join(mount, this.#parent), { recursive: true });
    if (version === 2) writeFileSync(join(CGROUP_ROOT, this.#parent, "cgroup.subtree_control"), "+memory +cpu");
  }

  async confine(name: string, pid: number, limits: CgroupLimits): Promise<void> {
    await Promise.all(
      this.#hierarchies.map(async ({ mount, files }) => {
        const group = join(mount, this.#parent, name);
        await mkdir(group);
        for (const [file, value] of Object.entries({ ...files(limits), "cgroup.procs": pid })) {
          await writeFile(join(group, file), String(value));
        }
      }),
    );
  }

  async remove(name: string): Promise<void> {
    for (const { mount } of this.#hierarchies) await removeGroup(join(mount, this.#parent, name));
  }

  async removeAll(): Promise<void> {
    for (const { mount } of this.#hierarchies) {
      const parent = join(mount, this.#parent);
      for (const entry of readdirSync(parent, { withFileTypes: true })) {
        if (entry.isDirectory()) await removeGroup(join(parent, entry.name));
      }
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.removeAll();
    for (const { mount } of this.#hierarchies) await removeGroup(join(mount, this.#parent));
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
