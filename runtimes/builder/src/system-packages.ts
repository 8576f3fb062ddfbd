/** Fetches a function's Debian packages with apt, and unpacks them into a folder that init lays over the guest's root. */
import { existsSync, globSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { type BundleLayer, DEBIAN_SOURCES, SYSTEM_FOLDER } from "@fireworks/core";
import { CachedInstall } from "./cached-install.ts";
import type { Job } from "./job.ts";
import type { Toolbox } from "./tools/toolbox.ts";

const KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg";
/** The runtime has these loaded before the function's are laid over them, and two releases of glibc do not mix. */
const OF_THE_GUEST = /^(?:libc6|libc-bin|libgcc-s1|libstdc\+\+6|base-files)_/;
/** The guest has these too. They are fetched so that the new cache of libraries lists them, as the guest's own does. */
const ALWAYS_LISTED = ["libc6", "libstdc++6", "zlib1g"];
const UNUSED = "usr/share/{doc,man,info,lintian}";

export async function addSystemPackages(job: Job): Promise<BundleLayer> {
  const { scratch } = job.place;
  // The layer's paths start from a function's root, so it is made in a folder that stands for one.
  const root = join(scratch, "system");
  const installer = new CachedInstall(job, root);
  const install = async (tools: Toolbox): Promise<void> => {
    const archives = await download(tools, join(scratch, "apt"), [...(job.version.build?.apt ?? []), ...ALWAYS_LISTED]);
    await unpack(tools, archives, join(root, SYSTEM_FOLDER));
    rmSync(join(scratch, "apt"), { recursive: true });
  };
  const layer = await installer.ensure(
    { stage: "install system packages", variant: DEBIAN_SOURCES, install },
    "system",
  );
  await installer.show(layer);
  return layer;
}

/** apt is told that nothing is installed, so it fetches all that the packages need. */
async function download(tools: Toolbox, folder: string, names: string[]): Promise<string[]> {
  for (const name of ["lists/partial", "archives/partial", "none"]) mkdirSync(join(folder, name), { recursive: true });
  writeFileSync(join(folder, "status"), "");
  const sources = DEBIAN_SOURCES.map((line) => line.replace("deb ", `deb [signed-by=${KEYRING}] `));
  writeFileSync(join(folder, "sources.list"), sources.join("\n"));
  const settings = {
    "Dir::State": folder,
    "Dir::State::status": join(folder, "status"),
    "Dir::Cache": folder,
    "Dir::Etc::SourceList": join(folder, "sources.list"),
    "Dir::Etc::SourceParts": join(folder, "none"),
    "Acquire::Languages": "none",
    "APT::Install-Recommends": "false",
    "Debug::NoLocking": "true",
  };
  const options = ["-qq", ...Object.entries(settings).flatMap(([name, value]) => ["-o", `${name}=${value}`])];
  const how = { failsAs: "DEPENDENCIES_FAILED", remedy: "Give --apt the names of Debian 13's packages." } as const;
  await tools.run("apt-get", ["update", "--error-on=any", ...options], how);
  await tools.run("apt-get", ["install", "--download-only", "--yes", ...options, ...names], how);
  const archives = globSync("*.deb", { cwd: join(folder, "archives") });
  console.log(`Fetched ${archives.length} packages of Debian's.`);
  return archives.map((name) => join(folder, "archives", name));
}

async function unpack(tools: Toolbox, archives: string[], system: string): Promise<void> {
  for (const path of ["etc/alternatives", "var/lib/dpkg/alternatives", "var/log"]) {
    mkdirSync(join(system, path), { recursive: true });
  }
  const own = archives.filter((archive) => !OF_THE_GUEST.test(basename(archive)));
  await forEach(tools, own, ["dpkg-deb", "--extract", "{}", system]);
  await forEach(tools, own, ["dpkg-deb", "--control", "{}", "{}.control"]);
  for (const archive of own) await chooseAlternatives(tools, `${archive}.control/postinst`, system);

  const others = archives.filter((archive) => !own.includes(archive));
  const listing = await forEach(tools, others, ["dpkg-deb", "--vextract", "{}", system]);
  const unwanted = ["var", ...listing.split("\n").filter((path) => /[^/]$/.test(path))];
  // Python's ctypes finds a library by its name only through this cache.
  await tools.run("/usr/sbin/ldconfig", ["-r", system], { isQuiet: true });
  for (const path of [...globSync(UNUSED, { cwd: system }), ...unwanted])
    rmSync(join(system, path), { recursive: true, force: true });
}

/** Runs the command for each archive, which `{}` stands for. Starting each from this large process would take longer. */
function forEach(tools: Toolbox, archives: string[], command: string[]): Promise<string> {
  const list = join(dirname(archives[0] ?? "."), "list");
  writeFileSync(list, archives.join("\n"));
  return tools.run("xargs", [`--arg-file=${list}`, "--max-procs=2", "-I{}", ...command], {
    isQuiet: true,
    name: "dpkg-deb",
  });
}

/**
 * Some programs and libraries, such as `convert` and libblas, get their usual names only from a package's script.
 * Whatever else that script does, such as adding a user or a service, fails on a read-only root, and is not needed.
 */
async function chooseAlternatives(tools: Toolbox, script: string, system: string): Promise<void> {
  if (!existsSync(script) || !readFileSync(script, "latin1").includes("update-alternatives")) return;
  await tools.attempt("/bin/sh", [script, "configure"], { env: { DPKG_ROOT: system } });
}
