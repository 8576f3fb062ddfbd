import { closeSync, openSync } from "node:fs";
import { join } from "node:path";
import type { Enclosure } from "../guest/enclosure.ts";
import type { Launch } from "../guest/launch.ts";
import { VmmProcess } from "../guest/vmm-process.ts";
import { SNAPSHOT_FILES } from "../machine.ts";

export const PAGER_SOCKET = "pager.sock";
const START_MS = 60_000;

/** Starts the process that serves the VM's page faults, as the VM's own user. `program` is pager.c, compiled. */
export async function startPager(program: string, enclosure: Enclosure, launch: Launch): Promise<VmmProcess> {
  const { from = "", slot, userfault } = launch;
  using opened = new DisposableStack();
  const open = (path: string): number => opened.adopt(openSync(path, "r"), closeSync);
  const pages = userfault?.onFaults ? "ignore" : open(join(from, SNAPSHOT_FILES.pages));
  const pager = enclosure.undo.use(
    new VmmProcess("The pager", slot.link.namespace, join(enclosure.folder, "pager.pid"), {
      // The VM's user cannot reach the cache, so the program too is passed open. The descriptors are 3, 4 and 5.
      ...enclosure.unprivileged("/proc/self/fd/5", [PAGER_SOCKET]),
      descriptors: [open(join(from, SNAPSHOT_FILES.memory)), pages, open(program)],
      onStdout: userfault?.onFaults,
    }),
  );
  opened.dispose();
  await pager.whileAlive(pager.printed("pager: listening"), START_MS, "the pager");
  return pager;
}
