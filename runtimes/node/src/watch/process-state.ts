/** The state that a call can change and that no object holds: that of the process, and of Node's own modules. */
import { EventEmitter } from "node:events";
import { readdirSync, readlinkSync } from "node:fs";
import { addon } from "../addon.ts";
import { variablesNow } from "../environment.ts";
import { hooks } from "../hooks.ts";
import { liveWorkers } from "../workers.ts";

/** Each value by the words that name it. */
export function processState(): Map<string, string> {
  const settings = [process.title, process.exitCode, process.umask(), EventEmitter.defaultMaxListeners];
  return new Map([
    ["the environment", variablesNow()],
    ["the working folder", process.cwd()],
    ["the open files", openFiles().join()],
    ["the process's settings", settings.join()],
    ["the performance timeline", String(performance.getEntries().length)],
    ["the hooks", String(Object.values(hooks).flat().length)],
    ["the worker threads", String(liveWorkers.size)],
  ]);
}

function openFiles(): string[] {
  return readdirSync("/proc/self/fd").flatMap((name) => {
    try {
      return `${name} ${readlinkSync(`/proc/self/fd/${name}`)} ${addon.positionOf(Number(name))}`;
    } catch {
      // This was the descriptor of the listing itself.
      return [];
    }
  });
}
