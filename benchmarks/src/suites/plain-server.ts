import { type ForkOptions, fork } from "node:child_process";
import { once } from "node:events";

const START_MS = 60_000;

export const PLAIN_PROXY = new URL("./plain-proxy.ts", import.meta.url);

/** Starts a program that sends its port once it listens. */
export async function startPlain(
  stack: AsyncDisposableStack,
  program: string | URL,
  args: string[] = [],
  options: ForkOptions = {},
): Promise<{ port: string; pid: number }> {
  const child = fork(program, args, options);
  stack.defer(() => {
    child.kill();
  });
  const [port] = await once(child, "message", { signal: AbortSignal.timeout(START_MS) });
  return { port: String(port), pid: child.pid as number };
}
