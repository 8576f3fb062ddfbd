/**
 * KVM can stamp a guest's saved clock with the host's wall clock. As a snapshot with such a stamp is loaded, KVM then
 * adds the time that has passed since, or nothing if the wall clock has been set back. Firecracker ends if it is asked
 * for that and the snapshot has no stamp, so an empty file beside the state says that it has one.
 */
import { existsSync, readFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { release } from "node:os";
import { join } from "node:path";

const MARKER_FILE = "clock-is-stamped";
const FIRST_KERNEL_THAT_STAMPS = "5.16";
const HOST_CLOCK_SOURCE = "/sys/devices/system/clocksource/clocksource0/current_clocksource";
/** KVM stamps only where it can read the wall clock and the time-stamp counter as one. */
const SOURCES_THAT_STAMP = ["tsc", "hyperv_clocksource_tsc_page"];

/** The answer can change while the host runs, since Linux gives up a time-stamp counter that it finds unsteady. */
export function hostStampsClocks(): boolean {
  const isRecent = release().localeCompare(FIRST_KERNEL_THAT_STAMPS, "en", { numeric: true }) >= 0;
  if (!isRecent || !existsSync(HOST_CLOCK_SOURCE)) return false;
  return SOURCES_THAT_STAMP.includes(readFileSync(HOST_CLOCK_SOURCE, "utf8").trim());
}

/** Completes the snapshot that has just been taken into `folder`. */
export async function noteClockStamp(folder: string): Promise<void> {
  if (hostStampsClocks()) await writeFile(join(folder, MARKER_FILE), "", { mode: 0o444 });
}

export function hasClockStamp(folder: string): boolean {
  return existsSync(join(folder, MARKER_FILE));
}
