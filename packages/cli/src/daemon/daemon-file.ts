import { readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { FwError, type Settings, VmmName } from "@fireworks/core";
import { z } from "zod";

const Daemon = z.object({
  pid: z.int().positive(),
  /** Tells this process from any other that had or will have its pid. */
  birth: z.string(),
  /** So that a copy of the folder is not taken for the running installation. */
  homeId: z.string(),
  /** What it was started with, and so what its leftovers must be swept with. */
  settings: z.object({ vmm: VmmName.optional(), egress: z.enum(["public", "off"]) }),
  /** Absent while it starts or stops. */
  endpoint: z.object({ url: z.string(), key: z.string() }).optional(),
});
export type Daemon = z.infer<typeof Daemon>;

const START_TIME_FIELD = 19;

const fileIn = (home: string): string => join(home, "daemon.json");
export const logFileIn = (home: string): string => join(home, "daemon.log");

/** The process that serves `home`, if it is alive. */
export function findDaemon(home: string): Daemon | undefined {
  const daemon = lastAnnounced(home);
  return daemon && isAlive(daemon) ? daemon : undefined;
}

/** A daemon that stops in good order withdraws its file. */
export function findCrashed(home: string): Daemon | undefined {
  const daemon = lastAnnounced(home);
  return daemon && !isAlive(daemon) ? daemon : undefined;
}

function lastAnnounced(home: string): Daemon | undefined {
  try {
    const daemon = Daemon.parse(JSON.parse(readFileSync(fileIn(home), "utf8")));
    return daemon.homeId === idOf(home) ? daemon : undefined;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EACCES") return undefined;
    throw new FwError("BAD_SETTING", `${home} belongs to another user.`, { remedy: "Choose another FW_HOME." });
  }
}

export const isAlive = ({ pid, birth }: Pick<Daemon, "pid" | "birth">): boolean => birthOf(pid) === birth;

/** Only the holder of the home's lock may call this. */
export function announceDaemon({ home, vmm, egress }: Settings, endpoint?: Daemon["endpoint"]): void {
  const daemon = {
    pid: process.pid,
    birth: birthOf(process.pid),
    homeId: idOf(home),
    settings: { vmm, egress },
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

/** Undefined once the process has ended, whether or not its parent has collected it. */
function birthOf(pid: number): string | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    if (fields[0] === "Z" || fields[0] === "X") return undefined;
    return `${readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim()}/${fields[START_TIME_FIELD]}`;
  } catch {
    return undefined;
  }
}
