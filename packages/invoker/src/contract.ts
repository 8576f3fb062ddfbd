import type { Builder } from "@fireworks/builder";
import type { Bus } from "@fireworks/bus";
import type { ApiAddress, HostState, Settings } from "@fireworks/core";
import type { Templates } from "@fireworks/snapshotter";
import type { Store } from "@fireworks/store";
import type { Switchboard } from "@fireworks/streams";
import type { Logger } from "pino";

export interface InvokerOptions {
  id: string;
  settings: Settings;
  bus: Bus;
  store: Store;
  log: Logger;
  builder: Builder;
  templates: Templates;
  /** That of a controller in this process. */
  switchboard?: Switchboard | undefined;
  /** Told, for each call and deploy, where the API of the controller that sent it is. */
  onWorkFrom(api: ApiAddress): void;
}

/** Disposing drains it, ends the calls that are left, and stops every clone. */
export interface Invoker extends AsyncDisposable {
  readonly sandbox: Pick<HostState, "vmm" | "accel">;
}
