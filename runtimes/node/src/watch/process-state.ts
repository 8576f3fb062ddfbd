/** The state that a call can change and that no object holds: that of the process, and of Node's own modules. */
import { EventEmitter } from "node:events";
import { readdirSync, readlinkSync } from "node:fs";
import { getDefaultAutoSelectFamily, getDefaultAutoSelectFamilyAttemptTimeout } from "node:net";
import { getPriority } from "node:os";
import { getDefaultHighWaterMark } from "node:stream";
import { inspect } from "node:util";
import { addon } from "../addon.ts";
import { variablesNow } from "../environment.ts";
import { hooks } from "../hooks.ts";
import { liveWorkers } from "../workers.ts";

/** Those of Node's modules that keep nothing between calls but what objects hold, and what `processState` reads. */
const UNDERSTOOD_MODULES = new Set([
  "assert",
  "buffer",
  "child_process",
  "console",
  "constants",
  "crypto",
  "events",
  "fs",
  "http",
  "https",
  "net",
  "os",
  "path",
  "perf_hooks",
  "process",
  "punycode",
  "querystring",
  "readline",
  "stream",
  "string_decoder",
  "timers",
  "tty",
  "url",
  "util",
  "zlib",
]);

/** Whether the URL is that of one of Node's modules in which a call could change something unseen. */
export function mayHideState(url: string): boolean {
  const [, name] = /^node:([^/]+)/.exec(url) ?? [];
  return name !== undefined && !UNDERSTOOD_MODULES.has(name);
}

/** Each value by the words that name it. */
export function processState(): Map<string, string> {
  const settings = [
    process.title,
    process.exitCode,
    process.umask(),
    process.hasUncaughtExceptionCaptureCallback(),
    getPriority(),
    EventEmitter.defaultMaxListeners,
    EventEmitter.captureRejections,
    JSON.stringify(inspect.defaultOptions),
    getDefaultHighWaterMark(false),
    getDefaultHighWaterMark(true),
    getDefaultAutoSelectFamily(),
    getDefaultAutoSelectFamilyAttemptTimeout(),
  ];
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
