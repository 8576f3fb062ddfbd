import { existsSync, globSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { rmdir } from "node:fs/promises";
import { join, sep } from "node:path";
import { FwError, type Settings } from "@fireworks/core";
import { removeTree } from "@fireworks/native";
import { CHECKOUT } from "./toolchain.ts";

/** By name, since FW_CACHE may be a folder that holds other things too. */
const IN_CACHE = [
  "toolchain",
  "image",
  "bases",
  "releases",
  "lab",
  "lab.lock",
  "node-compile-cache",
  "system-packages",
];
const DEPENDENCIES = ["node_modules", "{*,packages/*,runtimes/node}/node_modules"];

/** The ids of the other processes whose programs are in the cache. */
function usersOf(cache: string): string[] {
  const toolchain = join(cache, "toolchain") + sep;
  const others = readdirSync("/proc").filter((name) => /^\d+$/.test(name) && Number(name) !== process.pid);
  return others.filter((pid) => programOf(pid)?.startsWith(toolchain));
}

function programOf(pid: string): string | undefined {
  try {
    return readlinkSync(`/proc/${pid}/exe`);
  } catch {
    // The process has ended, is one of the kernel's, or is another user's.
    return undefined;
  }
}

/** Removes the cache and the dependencies. System packages are only listed: other software may have come to need them. */
export async function removeSetUp({ cache }: Settings): Promise<{ removed: string[]; systemPackages: string[] }> {
  const users = usersOf(cache);
  if (users.length > 0) {
    throw new FwError("CONFLICT", `Processes still run from ${cache}: ${users.join(", ")}.`, {
      remedy: "Run `fw down` and `fw services down` for every FW_HOME that shares this cache.",
    });
  }
  const record = join(cache, "system-packages");
  const systemPackages = [...new Set(existsSync(record) ? readFileSync(record, "utf8").trim().split(/\s+/) : [])];
  const dependencies = globSync(DEPENDENCIES, { cwd: CHECKOUT }).map((path) => join(CHECKOUT, path));
  const removed = [...dependencies, ...IN_CACHE.map((name) => join(cache, name))].filter((path) => existsSync(path));
  for (const path of removed) await removeTree(path);
  // This fails if the folder holds other things too, and then it should stay.
  await rmdir(cache).catch(() => {});
  return { removed, systemPackages };
}
