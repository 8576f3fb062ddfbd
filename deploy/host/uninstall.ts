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

function usersOf(cache: string): string[] {
  return readdirSync("/proc").filter((pid) => {
    try {
      return (
        /^\d+$/.test(pid) &&
        Number(pid) !== process.pid &&
        readlinkSync(`/proc/${pid}/exe`).startsWith(join(cache, "toolchain") + sep)
      );
    } catch {
      return false;
    }
  });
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
  await rmdir(cache).catch(() => {});
  return { removed, systemPackages };
}
