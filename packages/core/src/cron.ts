/** Apart from the package's index, since few processes need the parser. */
import { Cron } from "croner";
import { FwError } from "./errors.ts";

/** Returns a function that gives the first time to fire after `time`, if there is one. */
export function parseCron(cron: string, timezone = "UTC"): (time: number) => number | undefined {
  try {
    const fields = cron.trim().split(/\s+/).length;
    if (fields !== 5 && fields !== 6) throw new Error("it needs 5 fields, or 6 with seconds");
    const pattern = new Cron(cron, { timezone, sloppyRanges: true });
    // The library checks the time zone only when it first computes a time.
    pattern.nextRun();
    return (time) => pattern.nextRun(new Date(time))?.getTime();
  } catch (cause) {
    const message = `"${cron}" in ${timezone} is not a schedule: ${(cause as Error).message}`;
    throw new FwError("BAD_REQUEST", message, { cause });
  }
}
