import { mkdir, readdir } from "node:fs/promises";
import { join } from "node:path";
import { SCRATCH } from "@fireworks/benchmarks";
import { parseSettings } from "@fireworks/core";
import { setUpHost } from "@fireworks/deploy";
import { cacheKey, temporaryFolder } from "@fireworks/native";
import { pino } from "pino";
import { packCodeDrive } from "../../snapshotter/src/code-drive.ts";
import { openMicroVmHost } from "../../snapshotter/src/host.ts";

/** A VMM and a network with no platform above them. Its home is too deep for any socket's address. */
export async function openVmHost(stack: AsyncDisposableStack, vmm: string, replaceChoice?: object, egress = "off") {
  const scratch = await temporaryFolder(stack, SCRATCH, "fw-");
  const home = join(scratch, "a folder, with a long name ".repeat(5), "home");
  const settings = parseSettings({ ...process.env, FW_HOME: home, FW_VMM: vmm, FW_EGRESS: egress });
  const assets = await setUpHost(settings, console.error);
  if (replaceChoice) assets.microvm.vmm = replaceChoice;
  const options = {
    settings,
    assets,
    log: pino({ level: "warn" }),
    apiAddress: () => ({ host: "127.0.0.1", port: 0 }),
  };
  const host = stack.use(await openMicroVmHost(options));
  const folder = async (name) => {
    await mkdir(join(scratch, name));
    return join(scratch, name);
  };
  return {
    host,
    folder,
    async pack(root) {
      await packCodeDrive(root, `${root}.img`);
      return `${root}.img`;
    },
    /** The folders and control groups of VMs. */
    async leftovers() {
      const parent = `fireworks-${cacheKey(home).slice(0, 8)}`;
      const places = [
        join(home, "run/firecracker"),
        ...["", "memory", "cpu"].map((at) => join("/sys/fs/cgroup", at, parent)),
      ];
      const listings = await Promise.all(
        places.map((place) => readdir(place, { withFileTypes: true }).catch(() => [])),
      );
      return listings.flat().flatMap((entry) => (entry.isDirectory() ? [join(entry.parentPath, entry.name)] : []));
    },
  };
}
