import type { Bus } from "@fireworks/bus";
import type { HostState, Invocation, Settings } from "@fireworks/core";
import type { Store } from "@fireworks/store";
import type { Logger } from "pino";

export interface InvokerOptions {
  id: string;
  settings: Settings;
  bus: Bus;
  store: Store;
  log: Logger;
  /** Where guests reach the API, if it runs in this process. Else they reach the controller that last sent work. */
  api?: Invocation["api"];
}

/** Disposing drains it, ends the calls that are left, and releases every VM and namespace. */
export interface Invoker extends AsyncDisposable {
  readonly sandbox: Pick<HostState, "vmm" | "accel">;
}
