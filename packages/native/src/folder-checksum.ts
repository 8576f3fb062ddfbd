import { spawn } from "node:child_process";
import { once } from "node:events";
import { crc32 } from "node:zlib";
import { FwError } from "@fireworks/core";
import { dyingWithParent } from "./run.ts";

const READ_MS = 600_000;
/** With these, the archive depends only on names, modes, links and contents. */
const REPEATABLE = ["--format=gnu", "--sort=name", "--mtime=@0", "--owner=0", "--group=0", "--hard-dereference"];

/** A CRC-32 of all that is in a folder. tar reads many small files far sooner than this process could. */
export async function folderChecksum(folder: string): Promise<number> {
  // Another link to a file may come or go meanwhile, which tar takes for a change.
  const args = ["--create", ...REPEATABLE, "--warning=no-file-changed", "--directory", folder, "."];
  const tar = spawn(...dyingWithParent("tar", args), { stdio: ["ignore", "pipe", "ignore"], timeout: READ_MS });
  let sum = 0;
  tar.stdout.on("data", (chunk: Buffer) => {
    sum = crc32(chunk, sum);
  });
  const [status] = await once(tar, "close");
  // Status 1 is for such a change alone.
  if (status !== 0 && status !== 1) throw new FwError("COMMAND_FAILED", `tar could not read ${folder}.`);
  return sum;
}
