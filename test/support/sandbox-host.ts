import { mkdir, readdir } from "node:fs/promises";
import { join } from "node:path";
import { SCRATCH } from "@fireworks/benchmarks";
import { parseSettings } from "@fireworks/core";
import { setUpHost } from "@fireworks/deploy";
import { cacheKey, loadAddon, temporaryFolder } from "@fireworks/native";
import { openSandbox } from "@fireworks/sandbox";
import { pino } from "pino";
import { standbysIn } from "./platform.ts";

/** The addon that makes namespaces and looks into the page cache. */
export async function hostAddon() {
  const { sandbox } = await setUpHost(parseSettings(process.env), console.error);
  return loadAddon(sandbox.helpers.addon);
}

/**
 * A sandbox with no platform above it. Its home is too deep for any socket's address. `chosen` overrides fields of
 * what set-up chose.
 */
export async function openSandboxHost(
  stack: AsyncDisposableStack,
  vmm: string,
  { chosen = {}, egress = "off", withoutCgroups = false } = {},
) {
  const scratch = await temporaryFolder(stack, SCRATCH, "fw-");
  const home = join(scratch, "a folder, with a long name ".repeat(5), "home");
  const settings = parseSettings({ ...process.env, FW_HOME: home, FW_VMM: vmm, FW_EGRESS: egress });
  const assets = await setUpHost(settings, console.error);
  Object.assign(assets.sandbox, chosen);
  const log = pino({ level: "warn" });
  const apiAddress = () => ({ host: "127.0.0.1", port: 0 });
  const sandbox = stack.use(await openSandbox({ settings, assets, log, apiAddress, withoutCgroups }));
  const folder = async (name) => {
    await mkdir(join(scratch, name));
    return join(scratch, name);
  };
  return {
    settings,
    assets,
    log,
    sandbox,
    folder,
    /** Returns a folder that a machine's plan can name as its code. */
    async pack(root) {
      await mkdir(`${root}.packed`);
      await sandbox.packCode(root, `${root}.packed`);
      return `${root}.packed`;
    },
    /** The folders and control groups of machines, and of standbys that are still being made. */
    async leftovers() {
      const parent = `fireworks-${cacheKey(home).slice(0, 8)}`;
      const places = [
        join(home, "run/firecracker"),
        ...["", "memory", "cpu"].map((at) => join("/sys/fs/cgroup", at, parent)),
      ];
      const listings = await Promise.all(
        places.map((place) => readdir(place, { withFileTypes: true }).catch(() => [])),
      );
      const standbys = standbysIn(home).map(({ jail }) => jail);
      const found = listings.flat().filter((entry) => entry.isDirectory() && !standbys.includes(entry.name));
      return found.map((entry) => join(entry.parentPath, entry.name));
    },
  };
}
