import { AsyncLocalStorage } from "node:async_hooks";

/** The load, the hooks or the call from which some asynchronous work descends. */
export interface Origin {
  /** While `finishing`, its requests are still waited for but its timers are not. */
  stage: "foreground" | "finishing" | "background";
}

export interface CallOrigin extends Origin {
  readonly activationId: string;
  readonly variables: Record<string, string>;
  /** Whether it, or work that it has left, may be running beside another call. */
  readonly overlaps: boolean;
}

export const origins = new AsyncLocalStorage<Origin>();

/** The call whose code is running, if that could be mistaken for another's. */
export function overlappingCall(): CallOrigin | undefined {
  const origin = origins.getStore() as CallOrigin | undefined;
  return origin?.overlaps ? origin : undefined;
}

export function isInBackground(): boolean {
  return origins.getStore()?.stage === "background";
}
