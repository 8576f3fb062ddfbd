import { accessSync, constants, existsSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import type { Settings } from "@fireworks/core";
import { runScript, type Say } from "./toolchain.ts";

export const DEBIAN_KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg";

/** Package names, each with the program or file that shows it is there. */
export const COMPILER_PACKAGES = { gcc: "gcc", "libc6-dev": "/usr/include/stdio.h" };
/** For the guests' root and network, on any sandbox. */
export const GUEST_PACKAGES = {
  mmdebstrap: "mmdebstrap",
  "debian-archive-keyring": DEBIAN_KEYRING,
  "erofs-utils": "mkfs.erofs",
  nftables: "nft",
  iproute2: "ip",
  "util-linux": "setpriv",
};
export const MICROVM_PACKAGES = {
  "qemu-system-x86": "qemu-system-x86_64",
  e2fsprogs: "mkfs.ext4",
  cpio: "cpio",
  "xz-utils": "xz",
};
/** runsc maps the gofer's user with this, when it is not root itself. */
export const ROOTLESS_GVISOR_PACKAGES = { uidmap: "newuidmap" };

export function findProgram(name: string): string | undefined {
  if (name.includes("/")) return isExecutable(name) ? name : undefined;
  const folders = (process.env.PATH ?? "").split(delimiter);
  return folders.map((folder) => join(folder, name)).find(isExecutable);
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    // `accessSync` says no by throwing.
    return false;
  }
}

export function missingPackages(packages: Record<string, string>): string[] {
  const isPresent = (sign: string): boolean => (isAbsolute(sign) ? existsSync(sign) : findProgram(sign) !== undefined);
  return Object.entries(packages).flatMap(([name, sign]) => (isPresent(sign) ? [] : [name]));
}

export async function ensurePackages(settings: Settings, say: Say, packages: Record<string, string>): Promise<void> {
  const missing = missingPackages(packages);
  if (missing.length > 0) await runScript(settings, say, "apt-install.sh", missing);
}
