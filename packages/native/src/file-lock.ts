/** flock(1) locks the descriptor that it inherits. The lock outlives it, and ends when this process closes or dies. */
import { spawnSync } from "node:child_process";
import { closeSync, mkdirSync, openSync } from "node:fs";
import { dirname } from "node:path";
import { FwError } from "@fireworks/core";
import { run } from "./run.ts";

/** The exit status of `flock -n` when another process has the lock. */
const HELD_ELSEWHERE = 1;

function openLockFile(path: string): { descriptor: number; stack: DisposableStack } {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const stack = new DisposableStack();
  return { descriptor: stack.adopt(openSync(path, "a", 0o600), closeSync), stack };
}

/** Takes the lock if it is free. */
export function tryLock(path: string): Disposable | undefined {
  const { descriptor, stack } = openLockFile(path);
  using pending = stack;
  const { status, error } = spawnSync("flock", ["-n", "3"], { stdio: ["ignore", "ignore", "ignore", descriptor] });
  if (status === 0) return pending.move();
  if (status === HELD_ELSEWHERE) return undefined;
  throw new FwError("COMMAND_FAILED", `flock could not lock ${path}.`, { cause: error });
}

export async function lock(path: string, timeoutMs: number): Promise<Disposable> {
  const { descriptor, stack } = openLockFile(path);
  using pending = stack;
  await run("flock", ["3"], { descriptors: [descriptor], timeoutMs });
  return pending.move();
}
