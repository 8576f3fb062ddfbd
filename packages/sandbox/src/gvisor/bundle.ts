/** The OCI bundle from which runsc boots or restores a guest. */
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type GuestSize, type GVisorAssets, MIB } from "@fireworks/core";
import { GROUP_ID, USER_ID } from "@fireworks/native";
import { GUEST_PATHS } from "../agent/command.ts";
import { INIT_SETTINGS } from "../guest/init-settings.ts";

/** The share of a guest's memory that its files may take without `--disk`, as in a microVM. */
const WRITABLE_SHARE = 0.7;
const SHARED_MEMORY_SHARE = 0.5;
/** For init, in the guest's kernel alone: to mount, to stop the user's threads, and to set the agent's limits. */
const CAPABILITIES = [
  "CAP_SYS_ADMIN",
  "CAP_SYS_PTRACE",
  "CAP_SYS_RESOURCE",
  "CAP_SETUID",
  "CAP_SETGID",
  "CAP_CHOWN",
  "CAP_DAC_OVERRIDE",
  "CAP_FOWNER",
  "CAP_MKNOD",
];

export interface BundlePlan {
  size: GuestSize;
  rootDrive?: string | undefined;
  /** In place of init. */
  program?: string[];
}

export async function writeBundle(folder: string, assets: GVisorAssets, plan: BundlePlan): Promise<void> {
  // The root comes from a drive, yet the gofer needs a folder in which to gather the other mounts.
  await mkdir(join(folder, "rootfs"));
  // The launcher mounts the function's files here.
  await mkdir(join(folder, "code"));
  if (plan.size.diskMb > 0) await mkdir(join(folder, "disk"));
  await writeFile(join(folder, "config.json"), JSON.stringify(specification(folder, assets, plan)));
}

function specification(folder: string, assets: GVisorAssets, plan: BundlePlan): object {
  const { size, rootDrive = assets.rootDrive, program = [`${GUEST_PATHS.agents}/boot-gvisor.sh`] } = plan;
  const writable = writableSpace(folder, size);
  return {
    ociVersion: "1.0.2",
    hostname: "fireworks",
    root: { path: "rootfs", readonly: true },
    process: {
      args: program,
      cwd: "/",
      env: [...INIT_SETTINGS, "fw_gvisor=1", `fw_cpus=${size.cpus}`, "PATH=/usr/bin"],
      user: { uid: 0, gid: 0 },
      capabilities: { bounding: CAPABILITIES, effective: CAPABILITIES, permitted: CAPABILITIES },
    },
    mounts: [
      inMemory("/run", MIB),
      inMemory("/dev/shm", size.memoryMb * MIB * SHARED_MEMORY_SHARE),
      readOnly(GUEST_PATHS.agents, assets.agents),
      readOnly("/run/code", join(folder, "code")),
      writable.mount,
    ],
    linux: {
      // The launcher runs in the guest's network namespace, and its first process has pid 1.
      namespaces: [{ type: "network", path: "/proc/1/ns/net" }, { type: "user" }],
      // The gofer is root in a user namespace that has only the platform's own user.
      uidMappings: [{ containerID: 0, hostID: USER_ID, size: 1 }],
      gidMappings: [{ containerID: 0, hostID: GROUP_ID, size: 1 }],
    },
    annotations: {
      "dev.gvisor.spec.rootfs.source": rootDrive,
      "dev.gvisor.spec.rootfs.type": "erofs",
      ...writable.annotations,
    },
  };
}

/** One pool of space holds /tmp and all changes to the function's folder. */
function writableSpace(folder: string, { memoryMb, diskMb }: GuestSize): { mount: object; annotations?: object } {
  const destination = "/run/writable";
  if (diskMb === 0) return { mount: inMemory(destination, memoryMb * MIB * WRITABLE_SHARE) };
  // These hints turn the mount into a tmpfs whose pages are in a file, which runsc makes in the source folder.
  const source = join(folder, "disk");
  const options = [`size=${diskMb * MIB}`];
  return {
    mount: { destination, source, type: "bind", options },
    annotations: {
      "dev.gvisor.spec.mount.disk.source": source,
      "dev.gvisor.spec.mount.disk.type": "tmpfs",
      "dev.gvisor.spec.mount.disk.share": "container",
      "dev.gvisor.spec.mount.disk.options": options.join(),
    },
  };
}

function inMemory(destination: string, bytes: number): object {
  return { destination, source: "tmpfs", type: "tmpfs", options: [`size=${Math.floor(bytes)}`] };
}

function readOnly(destination: string, source: string): object {
  return { destination, source, type: "bind", options: ["ro"] };
}
