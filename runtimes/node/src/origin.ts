import { AsyncLocalStorage } from "node:async_hooks";

/** The load, the hooks or the call from which some asynchronous work descends. */
export interface Origin {
  /** While `finishing`, its requests are still waited for but its timers are not. */
  stage: "foreground" | "finishing" | "background";
}

export const origins = new AsyncLocalStorage<Origin>();

export function isInBackground(): boolean {
  return origins.getStore()?.stage === "background";
}
