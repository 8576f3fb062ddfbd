import { existsSync, globSync, lstatSync } from "node:fs";
import { chmod, copyFile, mkdir, symlink, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { GUEST_NETWORK, GUEST_USER_ID, type HostAssets, type Settings } from "@fireworks/core";
import { compilePython, DRIVE_FORMAT, packDrive, removeTree, run, temporaryFolder } from "@fireworks/native";
import { make } from "../host/recipe.ts";
import { ensureUv, type Say } from "../host/toolchain.ts";
import { extractDebian } from "./debian.ts";

type Prefixes = Pick<HostAssets, "nodePrefix" | "pythonPrefix">;

const RUNTIME_PACKAGES = [
  ...["base-files", "busybox-static", "libc6", "libc-bin", "netbase", "media-types"],
  // busybox's shell would run its own small programs in place of those that a function has installed.
  "dash",
  // Binary wheels and prebuilt addons expect the C++ runtime and zlib.
  ...["libstdc++6", "zlib1g"],
  // Without a font, libraries that draw text draw nothing, and report no error.
  ...["libfontconfig1", "fontconfig-config", "fonts-dejavu-core", "fonts-dejavu-mono"],
];
const BUILD_PACKAGES = [
  ...["gcc", "g++", "make", "libc6-dev", "pkgconf", "git"],
  // Build scripts are written for GNU's programs, and busybox's lack many of their flags.
  ...["bash", "coreutils", "sed", "grep", "mawk", "findutils", "diffutils", "patch", "tar", "gzip"],
  // For a function's own system packages.
  ...["apt", "dpkg", "debian-archive-keyring"],
];

const UNUSED = [
  "usr/share/{doc,man,locale,info}",
  "var/{cache,lib}/apt/*",
  "var/tmp",
  "opt/*/{conda-meta,man,share/doc,share/man,share/terminfo}",
  "opt/python/lib/python3.*/{test,idlelib,turtledemo}",
  "opt/python/lib/python3.*/site-packages/{numba,llvmlite}/**/tests",
];

const FILES = {
  "etc/passwd": `root:x:0:0::/root:/bin/sh\nfunction:x:${GUEST_USER_ID}:${GUEST_USER_ID}::/tmp:/bin/sh\n`,
  "etc/group": `root:x:0:\nfunction:x:${GUEST_USER_ID}:\n`,
  "etc/hosts": `127.0.0.1 localhost fireworks\n::1 localhost\n${GUEST_NETWORK.hostAddress} ${GUEST_NETWORK.hostName}\n`,
  "etc/resolv.conf": `nameserver ${GUEST_NETWORK.servicesAddress}\n`,
  "etc/nsswitch.conf": "passwd: files\ngroup: files\nhosts: files dns\nservices: files\nprotocols: files\n",
  "etc/hostname": "fireworks\n",
  "etc/timezone": "Etc/UTC\n",
  "etc/default/locale": "LANG=C.UTF-8\n",
};

/** Links that packages' scripts would have made, and the places where programs look for certificates and time zones. */
const LINKS = {
  "etc/ssl/certs/ca-certificates.crt": "/opt/python/ssl/cacert.pem",
  "etc/ssl/cert.pem": "/opt/python/ssl/cacert.pem",
  "usr/lib/ssl/cert.pem": "/opt/python/ssl/cacert.pem",
  "usr/share/zoneinfo": "/opt/python/share/zoneinfo",
  "etc/localtime": "/usr/share/zoneinfo/Etc/UTC",
  "etc/mtab": "/proc/mounts",
  "var/tmp": "/tmp",
  "usr/bin/cc": "gcc",
  "usr/bin/c++": "g++",
};

/** Returns the drive that functions run on. */
export function ensureRoot(settings: Settings, say: Say, prefixes: Prefixes): Promise<string> {
  const announcement = "Building the guest image: Debian 13, Node 24, Python 3.13 and Numba";
  return makeRoot(settings, say, prefixes, { name: "root", announcement, packages: RUNTIME_PACKAGES, programs: [] });
}

/** Returns the same with compilers, git, apt and uv, for builds that install or run anything. It is made on first need. */
export async function ensureBuildRoot(settings: Settings, say: Say, prefixes: Prefixes): Promise<string> {
  return makeRoot(settings, say, prefixes, {
    name: "build-root",
    announcement: "Building the image that builds run on",
    packages: [...RUNTIME_PACKAGES, ...BUILD_PACKAGES],
    programs: [await ensureUv(settings, say)],
  });
}

interface RootRecipe {
  name: string;
  announcement: string;
  packages: string[];
  /** Files of the host's that go into /usr/bin. */
  programs: string[];
}

async function makeRoot(
  settings: Settings,
  say: Say,
  { nodePrefix, pythonPrefix }: Prefixes,
  { name, announcement, packages, programs }: RootRecipe,
): Promise<string> {
  const product = await make(settings, say, {
    name,
    announcement,
    sources: ["deploy/image/guest-root.ts"],
    inputs: [nodePrefix, pythonPrefix, programs, GUEST_NETWORK, DRIVE_FORMAT],
    async build(folder) {
      await using stack = new AsyncDisposableStack();
      const tree = join(await temporaryFolder(stack, folder), "tree");
      await extractDebian(packages, tree);
      for (const path of ["opt/fw", "var/task", "proc", "sys", "dev", "run", "tmp"]) {
        await mkdir(join(tree, path), { recursive: true });
      }
      await run("cp", ["--archive", "--link", nodePrefix, join(tree, "opt/node")]);
      await run("cp", ["--archive", "--link", pythonPrefix, join(tree, "opt/python")]);
      for (const program of programs) await copyFile(program, join(tree, "usr/bin", basename(program)));
      for (const path of globSync(UNUSED, { cwd: tree })) await removeTree(join(tree, path));
      await configure(tree);
      await compilePython(pythonPrefix, join(tree, "opt/python/lib"), "/opt/python/lib");
      await run("chmod", ["-R", "a+rX", tree]);
      await chmod(tree, 0o755);
      await packDrive(tree, join(folder, "root.erofs"), 0);
    },
  });
  return join(product, "root.erofs");
}

async function configure(tree: string): Promise<void> {
  for (const [path, text] of Object.entries(FILES)) await writeFile(join(tree, path), text);
  // Python's ctypes finds a library by its name only through this cache. The program is static, so it runs on any host.
  await run(join(tree, "usr/sbin/ldconfig"), ["-r", tree]);
  const applets = (await run(join(tree, "usr/bin/busybox"), ["--list"])).trim().split("\n");
  const links = { ...Object.fromEntries(applets.map((applet) => [`usr/bin/${applet}`, "busybox"])), ...LINKS };
  for (const [path, target] of Object.entries(links)) {
    const link = join(tree, path);
    const leadsSomewhere = target.startsWith("/") || existsSync(join(dirname(link), target));
    if (!leadsSomewhere || lstatSync(link, { throwIfNoEntry: false })) continue;
    await mkdir(dirname(link), { recursive: true });
    await symlink(target, link);
  }
}
