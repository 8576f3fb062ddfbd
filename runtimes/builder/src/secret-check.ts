import { readFileSync } from "node:fs";
import { join } from "node:path";
import { FwError, GIB } from "@fireworks/core";
import type { Listing } from "./tree.ts";

/** A shorter value, such as a user's name, turns up in packages by chance. */
const SHORTEST_SECRET = 12;
/** Node.js reads no larger file at once. */
const LARGEST_FILE_BYTES = 2 * GIB - 1;

/** A build's secret that a tool has written into a file would be stored in the clear, and reach the function. */
export function refuseSecretsIn(folder: string, files: Listing, secrets: Record<string, string>): void {
  const sought = Object.entries(secrets).filter(([, value]) => value.length >= SHORTEST_SECRET);
  if (sought.length === 0) return;
  for (const [path, stats] of files) {
    if (!stats.isFile() || stats.size > LARGEST_FILE_BYTES) continue;
    const content = readFileSync(join(folder, path));
    const [name] = sought.find(([, value]) => content.includes(value)) ?? [];
    if (!name) continue;
    throw new FwError(
      "BUILD_FAILED",
      `The build's secret ${name} is in ${path}, which would be kept with the function.`,
      {
        remedy:
          "Keep it out of the build's files. If the function is meant to have it, pass it with --secret or --env.",
      },
    );
  }
}
