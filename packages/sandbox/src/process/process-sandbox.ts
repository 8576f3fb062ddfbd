import { spawn } from "node:child_process";
import type { Duplex } from "node:stream";
import { FwError, withDeadline } from "@fireworks/core";
import { dyingWithParent } from "@fireworks/native";
import { Agent, agentExit } from "./agent.ts";

const EXIT_MS = 30_000;

/** The `process` sandbox: an agent as a plain child of the platform, with no isolation and no snapshot. */
export function startProcessAgent(
  stack: AsyncDisposableStack,
  env: Record<string, string>,
  [program = "", ...args]: string[],
): { agent: Agent; pid: number } {
  const child = spawn(...dyingWithParent(program, args), {
    env,
    detached: true,
    stdio: ["ignore", "pipe", "pipe", "pipe", "pipe"],
  });
  const ended = new Promise<FwError>((resolve) => {
    child.on("error", (cause) => resolve(new FwError("VMM_START_FAILED", cause.message, { cause })));
    child.once("exit", (status, signal) => resolve(agentExit(signal ? { signal } : { status: status ?? 0 })));
  });
  stack.defer(async () => {
    killGroup(child.pid);
    await withDeadline(ended, EXIT_MS, "a killed process to end");
    for (const stream of child.stdio) stream?.destroy();
  });

  const link = (child.stdio[3] as Duplex).on("error", () => {});
  const agent = new Agent({
    write: (bytes) => void link.write(bytes),
    listen(listener) {
      // Output that was written first is read in the same turn of the event loop, so a turn's delay puts it first.
      link.on("data", (chunk: Buffer) => setImmediate(() => listener.data(chunk)));
      ended.then((reason) => setImmediate(() => listener.end(reason)));
      child.stdout?.on("data", (chunk: Buffer) => listener.log("stdout", chunk));
      child.stderr?.on("data", (chunk: Buffer) => listener.log("stderr", chunk));
    },
  });
  return { agent, pid: child.pid ?? 0 };
}

function killGroup(pid: number | undefined): void {
  try {
    if (pid) process.kill(-pid, "SIGKILL");
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ESRCH") throw error;
  }
}
