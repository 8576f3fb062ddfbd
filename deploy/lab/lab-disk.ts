import { lstatSync, readdirSync, realpathSync } from "node:fs";
import { copyFile, mkdir, symlink, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { GIB, type Settings } from "@fireworks/core";
import { extendSparse, run } from "@fireworks/native";
import type { Firecracker } from "../host/find-firecracker.ts";
import { make, SLOW_STEP_MS } from "../host/recipe.ts";
import { COMPILER_PACKAGES, GUEST_PACKAGES, MICROVM_PACKAGES } from "../host/system-packages.ts";
import { CHECKOUT, type Say } from "../host/toolchain.ts";
import { extractDebian } from "../image/debian.ts";
import { ensureKernelPackages, onlyMatch, packInitramfs } from "../image/guest-kernel.ts";

/** Where the lab has the user's Firecracker and its jailer. It is on PATH. */
export const LAB_PROGRAMS = "/usr/local/bin";
const DISK_BYTES = 32 * GIB;

const BASICS = [
  "base-files",
  "bash",
  "dash",
  "coreutils",
  "diffutils",
  "grep",
  "sed",
  "mount",
  "procps",
  "libc-bin",
  "tar",
];
const PACKAGES = [
  ...BASICS,
  "busybox-static",
  ...Object.keys({ ...COMPILER_PACKAGES, ...GUEST_PACKAGES, ...MICROVM_PACKAGES }),
];

/** The kernel's modules, each list in load order. */
const DEVICE_MODULES = ["virtio_blk", "irqbypass", "kvm", "kvm-amd", "tun", "veth"];
const NETFILTER_MODULES = ["libcrc32c", "nfnetlink", "nf_tables", "nf_defrag_ipv4", "nf_defrag_ipv6", "nf_conntrack"];
const NAT_MODULES = ["nf_nat", "nft_ct", "nft_nat", "nft_masq", "nft_chain_nat"];
const REJECT_MODULES = ["nf_reject_ipv4", "nf_reject_ipv6", "nft_reject", "nft_reject_ipv4", "nft_reject_inet"];
const MODULES = [...DEVICE_MODULES, ...NETFILTER_MODULES, ...NAT_MODULES, ...REJECT_MODULES];

const FILES = {
  "etc/passwd": "root:x:0:0::/root:/bin/bash\n",
  "etc/group": "root:x:0:\n",
  "etc/hosts": "127.0.0.1 localhost\n",
};

export interface LabHost {
  kernel: string;
  initrd: string;
  /** Debian 13 with all that set-up would install. */
  tree: string;
}

export async function ensureLabHost(settings: Settings, say: Say): Promise<LabHost> {
  const kernelPackages = await ensureKernelPackages(settings, say);
  const folder = await make(settings, say, {
    name: "lab",
    announcement: "Building the KVM lab's host: Debian 13",
    sources: ["deploy/lab/initramfs.sh"],
    inputs: [kernelPackages, PACKAGES, MODULES, FILES],
    async build(into) {
      await extractDebian(PACKAGES, join(into, "tree"));
      for (const [path, text] of Object.entries(FILES)) await writeFile(join(into, "tree", path), text);
      await packInitramfs(kernelPackages, join(CHECKOUT, "deploy/lab/initramfs.sh"), MODULES, join(into, "initrd"));
    },
  });
  return {
    kernel: onlyMatch(kernelPackages, "boot/vmlinuz-*"),
    initrd: join(folder, "initrd"),
    tree: join(folder, "tree"),
  };
}

export interface LabContents {
  host: LabHost;
  firecracker: Firecracker;
  /** Folders of the cache. The lab has no network, so it must find there all that set-up makes. */
  cached: string[];
  command: string[];
}

/** Packs a disk in `scratch`, which is in the cache. The checkout and the cache keep their paths. */
export async function packLabDisk(
  scratch: string,
  { host, firecracker, cached, command }: LabContents,
): Promise<string> {
  const tree = join(scratch, "tree");
  await run("cp", ["--archive", "--link", host.tree, tree]);
  const parentInLab = async (path: string): Promise<string> => {
    await mkdir(join(tree, dirname(path)), { recursive: true });
    return join(tree, dirname(path));
  };
  for (const path of cached) {
    await run("cp", ["--archive", "--link", path, await parentInLab(path)]);
    for (const alias of linksTo(path)) await symlink(path, join(tree, alias));
  }
  const checkout = readdirSync(CHECKOUT).flatMap((name) => (name.startsWith(".") ? [] : [join(CHECKOUT, name)]));
  await run("cp", ["--archive", ...checkout, await parentInLab(join(CHECKOUT, "fw"))], { timeoutMs: SLOW_STEP_MS });

  for (const path of ["lab", LAB_PROGRAMS]) await mkdir(join(tree, path), { recursive: true });
  await copyFile(firecracker.binary, join(tree, LAB_PROGRAMS, "firecracker"));
  await copyFile(firecracker.jailer, join(tree, LAB_PROGRAMS, "jailer"));
  await copyFile(join(CHECKOUT, "deploy/lab/init.sh"), join(tree, "lab/init.sh"));
  await writeFile(join(tree, "lab/command"), command.map((word) => `${word}\0`).join(""));

  const disk = join(scratch, "disk.img");
  await extendSparse(disk, DISK_BYTES);
  await run("mkfs.ext4", ["-q", "-O", "^has_journal", "-N", "400000", "-d", tree, disk], { timeoutMs: SLOW_STEP_MS });
  return disk;
}

/** A conda environment is known by a link beside it. */
function linksTo(path: string): string[] {
  return readdirSync(dirname(path))
    .filter((name) => basename(path).startsWith(`${name}.`))
    .map((name) => join(dirname(path), name))
    .filter((alias) => lstatSync(alias).isSymbolicLink() && realpathSync(alias) === path);
}
