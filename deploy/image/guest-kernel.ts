import { globSync } from "node:fs";
import { chmod, copyFile, mkdir, readdir, readFile, stat, truncate, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { zstdDecompressSync } from "node:zlib";
import { FwError, type Settings } from "@fireworks/core";
import { run, temporaryFolder } from "@fireworks/native";
import { make } from "../host/recipe.ts";
import { CHECKOUT, type Say } from "../host/toolchain.ts";
import { extractDebian } from "./debian.ts";

const PAGE_BYTES = 4096;

/** In load order. */
const GUEST_MODULES = [
  "virtio_mmio",
  "virtio_blk",
  "failover",
  "net_failover",
  "virtio_net",
  "libcrc32c",
  "erofs",
  "overlay",
];

/** Debian's cloud kernel and a static busybox, unpacked. */
export function ensureKernelPackages(settings: Settings, say: Say): Promise<string> {
  const packages = ["linux-image-cloud-amd64", "busybox-static"];
  return make(settings, say, {
    name: "debian-kernel",
    announcement: "Fetching the guest's kernel from Debian 13",
    sources: [],
    inputs: packages,
    build: (folder) => extractDebian(packages, join(folder, "files")),
  }).then((folder) => join(folder, "files"));
}

/** Returns a folder with `vmlinux` and `initrd`. */
export async function ensureKernel(settings: Settings, say: Say): Promise<string> {
  const packages = await ensureKernelPackages(settings, say);
  return make(settings, say, {
    name: "kernel",
    announcement: "Building the guest's initramfs",
    sources: ["deploy/image/guest-kernel.ts", "runtimes/init/boot.sh"],
    inputs: [packages],
    async build(folder) {
      await writeFile(join(folder, "vmlinux"), unwrapKernel(await readFile(onlyMatch(packages, "boot/vmlinuz-*"))));
      await packInitramfs(packages, join(CHECKOUT, "runtimes/init/boot.sh"), GUEST_MODULES, join(folder, "initrd"));
      for (const name of ["vmlinux", "initrd"]) await chmod(join(folder, name), 0o444);
    },
  });
}

/** Packs busybox, a script to run as init, and modules under names that sort in the given order. */
export async function packInitramfs(
  packages: string,
  script: string,
  modules: string[],
  target: string,
): Promise<void> {
  await using stack = new AsyncDisposableStack();
  const tree = await temporaryFolder(stack, join(target, ".."));
  for (const name of ["bin", "dev", "proc", "root", "modules"]) await mkdir(join(tree, name));
  await copyFile(join(packages, "usr/bin/busybox"), join(tree, "bin/busybox"));
  await copyFile(script, join(tree, "init"));
  await chmod(join(tree, "init"), 0o755);
  for (const [index, name] of modules.entries()) {
    const packed = join(tree, "modules", `${String(index).padStart(3, "0")}-${name}.ko.xz`);
    await copyFile(onlyMatch(packages, `usr/lib/modules/*/kernel/**/${name}.ko.xz`), packed);
    await run("xz", ["--decompress", packed]);
  }
  const input = (await readdir(tree, { recursive: true })).sort().join("\n");
  await run("cpio", ["--create", "--format=newc", "--owner=0:0", "--quiet", "-O", target], { cwd: tree, input });
  // QEMU puts it at the top of memory, on a page boundary, where its end can overwrite the ACPI tables, and the guest
  // then finds no devices. One of whole pages is put a page lower. Linux skips the zeros.
  await truncate(target, Math.ceil((await stat(target)).size / PAGE_BYTES) * PAGE_BYTES);
}

export function onlyMatch(folder: string, pattern: string): string {
  const [match] = globSync(pattern, { cwd: folder });
  if (!match) throw new FwError("SETUP_FAILED", `Debian's kernel package has no ${pattern}.`);
  return join(folder, match);
}

/** Firecracker boots only the ELF kernel, which a bzImage carries compressed. The offsets are the x86 boot protocol's. */
function unwrapKernel(bzImage: Buffer): Buffer {
  const start = (bzImage.readUInt8(0x1f1) + 1) * 512 + bzImage.readUInt32LE(0x248);
  const lengthLessSizeTrailer = bzImage.readUInt32LE(0x24c) - 4;
  return zstdDecompressSync(bzImage.subarray(start, start + lengthLessSizeTrailer));
}
