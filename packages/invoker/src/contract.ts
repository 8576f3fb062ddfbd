import type { Bus } from "@fireworks/bus";
import type { Acceleration, FunctionVersion, Settings, VmmName } from "@fireworks/core";
import type { Logger } from "pino";

/** What an invoker reads from the store. It writes nothing there. */
export interface InvokerRecords {
  /** Any stored version, live or not. */
  getVersion(id: string): Promise<FunctionVersion | undefined>;
  listLiveVersions(): Promise<FunctionVersion[]>;
  getCode(sha256: string): Promise<Buffer>;
  /** Current values by name. Throws SECRET_MISSING. */
  revealSecrets(namespace: string, names: string[]): Promise<Record<string, string>>;
}

export interface InvokerStatus {
  vmm: VmmName;
  accel: Acceleration;
  clones: { busy: number; warm: number; spare: number };
  queued: number;
  memoryMb: { used: number; budget: number };
}

export interface InvokerOptions {
  id: string;
  settings: Settings;
  bus: Bus;
  records: InvokerRecords;
  log: Logger;
  /** Where the API listens, for the guests' route to it. Asked at each connection. */
  apiAddress: () => { host: string; port: number };
}

/** Disposing ends the calls in flight and releases every VM and namespace. */
export interface Invoker extends AsyncDisposable {
  status(): InvokerStatus;
}
