import { spawn } from "node:child_process";
import { once } from "node:events";
import { realpathSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { FwError, type Layer, type Settings } from "@fireworks/core";

export const CHECKOUT = join(import.meta.dirname, "../..");

export type Say = (line: string) => void;

/** Runs one of the set-up scripts, which keep their own deadlines, and passes its progress on. */
export async function runScript(settings: Settings, say: Say, script: string, args: string[]): Promise<string> {
  const child = spawn(join(CHECKOUT, "deploy", script), args, {
    env: { ...process.env, FW_CACHE: settings.cache },
    stdio: ["ignore", "pipe", "pipe"],
  });
  // A script that fails ends with two lines: the cause, and the remedy.
  const verdict: string[] = [];
  createInterface(child.stderr).on("line", (line) => {
    if (verdict.length > 0 || line.startsWith("error: ")) verdict.push(line.replace(/^error: /, ""));
    else say(line);
  });
  const [output, [status]] = await Promise.all([text(child.stdout), once(child, "close")]);
  if (status === 0) return output.trim();
  const [cause = `${script} was interrupted.`, remedy] = verdict;
  throw new FwError("SETUP_FAILED", cause, { remedy });
}

/** Returns the prefix of an environment that conda-env.sh lists. */
export async function ensureEnvironment(
  settings: Settings,
  say: Say,
  name: "node" | "python" | "couchdb" | "java" | "minio" | "postgres" | "pypy" | "redis" | "uv" | Layer,
): Promise<string> {
  return realpathSync(await runScript(settings, say, "conda-env.sh", [name]));
}

/** Returns the interpreter's path. */
export async function ensurePython(settings: Settings, say: Say): Promise<string> {
  return join(await ensureEnvironment(settings, say, "python"), "bin/python3");
}

/** Returns the path of PyPy, which only the benchmarks run. */
export async function ensurePypy(settings: Settings, say: Say): Promise<string> {
  return join(await ensureEnvironment(settings, say, "pypy"), "bin/pypy3");
}

/** Returns the path of uv, which installs Python packages. */
export async function ensureUv(settings: Settings, say: Say): Promise<string> {
  return join(await ensureEnvironment(settings, say, "uv"), "bin/uv");
}
