import { existsSync, readFileSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";

/** The real path of the folder, or of its nearest parent that exists. */
export function nearestExisting(path: string): string {
  return existsSync(path) ? realpathSync(path) : nearestExisting(dirname(path));
}

/** The mount that holds a path, or will once it is made. */
export function mountOf(path: string): { point: string; options: string[] } {
  const real = join(nearestExisting(path), "/");
  let found = { point: "", options: [] as string[] };
  for (const line of readFileSync("/proc/self/mounts", "utf8").trim().split("\n")) {
    const [, escaped = "", , options = ""] = line.split(" ");
    const point = escaped.replace(/\\([0-7]{3})/g, (_, octal: string) =>
      String.fromCharCode(Number.parseInt(octal, 8)),
    );
    // Of two mounts at one place, the later hides the earlier.
    if (real.startsWith(join(point, "/")) && point.length >= found.point.length) {
      found = { point, options: options.split(",") };
    }
  }
  return found;
}
