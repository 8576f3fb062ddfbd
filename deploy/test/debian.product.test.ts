import { execFileSync } from "node:child_process";
import { existsSync, globSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { folderWith } from "../../test/support/folder.ts";
import { extractDebian } from "../image/debian.ts";

const keysOf = (release) =>
  Buffer.concat(globSync(`/usr/share/keyrings/debian-archive-${release}-*.gpg`).map((path) => readFileSync(path)));

test.for([
  ["Ubuntu 22.04", "bullseye"],
  ["Ubuntu 24.04", "bookworm"],
])("Debian 13 is fetched with the keys that %s has, which end at %s", async ([, release]) => {
  // Ubuntu's apt trusts no key of Debian's. The suite's npm script gives it mounts of its own.
  execFileSync("mount", ["-t", "tmpfs", "none", "/etc/apt/trusted.gpg.d"]);
  onTestFinished(() => void execFileSync("umount", ["/etc/apt/trusted.gpg.d"]));
  const folder = folderWith({ "host.gpg": keysOf(release) });

  await extractDebian(["netbase"], join(folder, "files"), join(folder, "host.gpg"));

  expect(existsSync(join(folder, "files/etc/services"))).toBe(true);
  expect(readdirSync(folder).sort()).toEqual(["files", "host.gpg"]);
});
