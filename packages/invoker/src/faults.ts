import { FwError } from "@fireworks/core";
import type { Logger } from "pino";

/** Names a failure for its caller, and logs it if it is the platform's own. Stopping fails much, and is no fault. */
export function noteFault(
  { log, stopping }: { log: Logger; stopping: AbortSignal },
  thrown: unknown,
  activationId?: string,
): FwError {
  const error = FwError.from(thrown);
  if (error.blame === "platform" && !stopping.aborted) log.error({ err: thrown, activationId }, error.message);
  return error;
}
