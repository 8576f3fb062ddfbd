/** FW_HOME/daemon.json, by which commands find the process that serves that home, and its URL and key. */
import { readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { FwError, Role, type Settings, VmmName } from "@fireworks/core";
import { birthOf, isAlive } from "@fireworks/native";
import { z } from "zod";

const Daemon = z.object({
  pid: z.int().positive(),
  /** When the process began, which tells it from a later one with the same pid. */
  birth: z.string(),
  /** The folder's device and inode, so that a copy of the folder is not taken for the running installation. */
  homeId: z.string(),
  /** What it was started with, and so what its leftovers must be swept with. */
  settings: z.object({ vmm: VmmName.optional(), egress: z.enum(["public", "off"]) }),
  role: Role,
  drainMs: z.number(),
  /** Absent while it starts or stops, and for an invoker alone. */
  endpoint: z.object({ url: z.string(), key: z.string() }).optional(),
});
export type Daemon = z.infer<typeof Daemon>;

const fileIn = (home: string): string => join(home, "daemon.json");

/** The process that serves `home`, if it is alive. */
export function findDaemon(home: string): Daemon | undefined {
  const daemon = lastAnnounced(home);
  return daemon && isAlive(daemon) ? daemon : undefined;
}

/** The process that died while it served `home`. One that stops in good order withdraws its file. */
export function findCrashed(home: string): Daemon | undefined {
  const daemon = lastAnnounced(home);
  return daemon && !isAlive(daemon) ? daemon : undefined;
}

function lastAnnounced(home: string): Daemon | undefined {
  try {
    const daemon = Daemon.parse(JSON.parse(readFileSync(fileIn(home), "utf8")));
    return daemon.homeId === idOf(home) ? daemon : undefined;
  } catch (error) {
    // A file that is missing or malformed names no daemon, and the next one to start replaces it.
    if ((error as NodeJS.ErrnoException).code !== "EACCES") return undefined;
    throw new FwError("BAD_SETTING", `${home} belongs to another user.`, { remedy: "Choose another FW_HOME." });
  }
}

/** Only the holder of the home's lock may call this. */
export function announceDaemon(
  { home, vmm, egress, drainMs }: Settings,
  role: Role,
  endpoint?: Daemon["endpoint"],
): void {
  const daemon = {
    pid: process.pid,
    birth: birthOf(process.pid),
    homeId: idOf(home),
    settings: { vmm, egress },
    role,
    drainMs,
    endpoint,
  };
  writeFileSync(`${fileIn(home)}.partial`, JSON.stringify(daemon), { mode: 0o600 });
  renameSync(`${fileIn(home)}.partial`, fileIn(home));
}

export function withdrawDaemon(home: string): void {
  rmSync(fileIn(home), { force: true });
}

function idOf(folder: string): string {
  const { dev, ino } = statSync(folder, { bigint: true });
  return `${dev}/${ino}`;
}
