import { hash } from "node:crypto";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { DEBIAN_SOURCES, FwError } from "@fireworks/core";
import { isRootless, run, temporaryFolder } from "@fireworks/native";
import { SLOW_STEP_MS } from "../host/recipe.ts";
import { DEBIAN_KEYRING } from "../host/system-packages.ts";

const UNCHECKED_SOURCE = "deb [trusted=yes] http://deb.debian.org/debian trixie main";

/** A release is signed with its own keys and with those of the release before it. A key's name is plain text. */
const SIGNS_DEBIAN_13 = /Archive Automatic Signing Key \((?:12|13)\//;

/** The SHA-256 of each key that signs Debian 13, by its file in Debian's keyring package. */
const PINNED_KEYS = {
  "debian-archive-trixie-automatic.pgp": "8dbd0029697f8c9b009eeb9a153c6536b62ca031fa0a5b4cec74e8d718fccef6",
  "debian-archive-trixie-security-automatic.pgp": "be1a7981908ab9010352131fcbf101a9556f6a61db76a19a1c146d31ef2d72d8",
};

/** Unpacks Debian 13 packages and their dependencies, running none of their scripts. */
export async function extractDebian(packages: string[], folder: string, hostKeyring = DEBIAN_KEYRING): Promise<void> {
  await using stack = new AsyncDisposableStack();
  const knowsKeys = SIGNS_DEBIAN_13.test(await readFile(hostKeyring, "latin1"));
  const keyring = knowsKeys ? hostKeyring : await fetchKeyring(await temporaryFolder(stack, join(folder, "..")));
  // Left to itself, mmdebstrap ties its sources to the host's keyring, and an old one leaves out the security updates.
  await extract(packages, folder, DEBIAN_SOURCES, keyring);
}

/**
 * For a host whose keyring is too old to check Debian 13, as Ubuntu 22.04's is. Nothing there can check the package
 * that has the newer keys either, so only the pinned keys are taken from it.
 */
async function fetchKeyring(scratch: string): Promise<string> {
  const files = join(scratch, "files");
  await extract(["debian-archive-keyring"], files, [UNCHECKED_SOURCE], DEBIAN_KEYRING);
  const keys: Buffer[] = [];
  for (const [name, checksum] of Object.entries(PINNED_KEYS)) {
    const key = await readFile(join(files, "usr/share/keyrings", name));
    if (hash("sha256", key) !== checksum) {
      throw new FwError("SETUP_FAILED", `Debian's key ${name} is not the one that Fireworks knows.`, {
        remedy: "Install debian-archive-keyring 2023.3 or later, and run the command again.",
      });
    }
    keys.push(key);
  }
  const keyring = join(scratch, "debian-13.gpg");
  await writeFile(keyring, keys);
  return keyring;
}

async function extract(packages: string[], folder: string, sources: string[], keyring: string): Promise<void> {
  const options = ["--variant=extract", `--keyring=${keyring}`, `--include=${packages.join(",")}`];
  if (isRootless) options.push("--mode=chrootless");
  // With no script to run, nothing needs mounting, and so an interrupted run leaves no mount behind.
  options.push("--skip=chroot/mount,setup/mknod");
  const args = [...options, "trixie", folder, ...sources];
  await run("mmdebstrap", args, { timeoutMs: SLOW_STEP_MS, failsAs: "SETUP_FAILED" });
}
